"""Ids in, tidy tables out: everything that a fitted model can be asked."""

from recsys_core.recommender.core import Recommender, train
from recsys_core.recommender.rules import Rules

__all__ = ["Recommender", "Rules", "train"]
