"""Every error that a user should read. The message names the cause and what to change."""


class RecsysError(Exception):
    """Base of all errors raised on purpose."""


class DataError(RecsysError):
    """A file or table cannot be used as it is."""


class SettingsError(RecsysError):
    """A setting or argument is out of range, or does not suit the data."""


class Cancelled(RecsysError):
    """Raise this from a progress callback to stop the work."""
