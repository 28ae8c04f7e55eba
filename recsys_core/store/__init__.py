"""Work kept on disk: JSON, NumPy arrays and Parquet, never pickle."""

from recsys_core.store.models import ModelShelf, open_model, save_model
from recsys_core.store.record import Share, Upload
from recsys_core.store.uploads import Uploads

__all__ = ["ModelShelf", "Share", "Upload", "Uploads", "open_model", "save_model"]
