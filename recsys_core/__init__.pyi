from .dataset import Dataset as Dataset
from .errors import Cancelled as Cancelled
from .errors import DataError as DataError
from .errors import RecsysError as RecsysError
from .errors import SettingsError as SettingsError
from .reading.loading import load as load
