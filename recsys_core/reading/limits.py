"""The largest input that is read."""

from recsys_core.errors import DataError

GIGABYTE = 1 << 30
MAX_BYTES = 8 * GIGABYTE  # of one table, unpacked
MAX_WORKBOOK_BYTES = GIGABYTE  # unpacked; a sheet is read whole
MAX_COLUMNS = 20_000
MAX_LINE = 1 << 24  # characters


def check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise DataError(
            f"{name} is larger than the limit of {limit / GIGABYTE:g} GB unpacked. "
            "Remove the columns or rows that you don't need."
        )


def check_width(name: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise DataError(
            f"{name} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Save it with a row per rating: user, item, rating."
        )
