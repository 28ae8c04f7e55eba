"""The leaderboard's columns: what each is called, how it is written, and what it means."""

from typing import NamedTuple

from recsys_core.words import Words


class Measure(NamedTuple):
    label: str
    digits: int
    meaning: str
    percent: bool = False

    def spell(self, value: float) -> str:
        return f"{value:,.{self.digits}{'%' if self.percent else 'f'}}"


def liked(word: Words) -> str:
    """What someone did to an item for it to be a hit."""
    return "picked up" if word.rating == "interaction" else "rated highly"


def measures(word: Words, n: int) -> dict[str, Measure]:
    """By column name, in the order shown."""
    item, items, users = word.item, word.items, word.users
    hit = liked(word)
    return {
        "hits": Measure(
            "Hits per 100",
            1,
            f"Give 100 {users} a list of {n}: how many listed {items} they {hit} in the test.",
        ),
        "hit_rate": Measure("Hit rate", 1, f"The share of {users} with at least one hit.", True),
        "ndcg": Measure("nDCG", 3, "Hits near the top count more. A perfect list scores 1."),
        "precision": Measure("Precision", 1, "The share of a list's places that are hits.", True),
        "recall": Measure(
            "Recall", 1, f"The share of the {items} that someone {hit} that the list found.", True
        ),
        "rmse": Measure(
            "RMSE",
            3,
            "The typical miss of a predicted rating; big misses count extra. Low is good.",
        ),
        "mae": Measure("MAE", 3, "The average miss of a predicted rating. Low is good."),
        "coverage": Measure(
            "Coverage", 1, "The share of the catalogue that is on some tested list.", True
        ),
        "novelty": Measure(
            "Novelty", 1, f"How little known a listed {item} is. One more means half the audience."
        ),
        "overlap": Measure(
            "Overlap", 0, f"How much of a list two {users} share. 100% is one list for all.", True
        ),
        "seconds": Measure("Fit time (s)", 1, "Seconds to train once."),
    }
