"""Fitted models: histories in, scores out. They know positions, never ids."""

from recsys_core.model.base import Model, Part, Ratings

__all__ = ["Model", "Part", "Ratings"]
