"""Where the app's own files and the user's stored work are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries the dashboard inside the package; a checkout has it one level up.
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
DATA_FOLDER = APP_FOLDER / "data"


def home() -> Path:
    """The folder for uploads, trained models and downloaded samples."""
    return Path(os.environ.get("RECSYS_HOME") or platformdirs.user_data_dir("recsys-lab"))
