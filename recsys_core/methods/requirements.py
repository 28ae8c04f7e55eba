"""What some methods need from the data, as the reasons they give when it is missing."""

from recsys_core.dataset import Dataset


def lacks_topics(data: Dataset) -> str | None:
    if data.features.names:
        return None
    return "It needs a catalogue with topics, such as a genres column or 0/1 flags."


def lacks_ratings(data: Dataset) -> str | None:
    if data.n_ratings and not data.implicit:
        return None
    return "It needs ratings, and this data only says who has what."
