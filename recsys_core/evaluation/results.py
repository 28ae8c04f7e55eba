"""What a comparison found, as tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from recsys_core.evaluation.measures import Measure, measures
from recsys_core.evaluation.trial import HISTORY_BANDS, Trial
from recsys_core.evaluation.verdict import BASELINE, Verdict, gains, judge
from recsys_core.methods.base import Method
from recsys_core.methods.popular import Popular
from recsys_core.words import Words, listed

FEWEST_IN_BIN = 20  # ratings; fewer make a point that is only noise


@dataclass(frozen=True)
class Setup:
    """What was tested, and how. It holds no ids and no ratings."""

    word: Words
    split: str
    n: int
    seed: int
    most_rows: int | None
    data_summary: str
    description: str
    cold_users: float  # the share of test rows whose user had no history
    cold_items: float
    cold_rows: float  # either

    def __str__(self) -> str:
        word = self.word
        if not self.cold_rows:
            return (
                f"{self.description} No test row was cold, with a new {word.user} or {word.item}."
            )
        return (
            f"{self.description} {self.cold_rows:.1%} of test rows were cold: "
            f"{self.cold_users:.1%} came from {word.users} with no history, and "
            f"{self.cold_items:.1%} were of {word.items} that nobody had yet. They all count."
        )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Every mapping and table is by the method's name."""

    setup: Setup
    methods: Mapping[str, Method] = field(default_factory=dict)
    trials: Mapping[str, list[Trial]] = field(default_factory=dict)  # one per fold
    skipped: Mapping[str, str] = field(default_factory=dict)  # why
    ratings_matter: bool = False  # by the leading method's lights

    def __repr__(self) -> str:
        parts = [str(self.verdict), self.spelt().to_string() * bool(self.trials), *self.notes]
        return "\n\n".join(filter(None, parts))

    @cached_property
    def verdict(self) -> Verdict:
        word = self.setup.word
        verdict = judge(self.hits, self._per_person("edge"), word, self.ratings_matter)
        if verdict.measured and verdict.outcome != "better":
            people = self.by_history["people"]
            if (newcomers := people.get(HISTORY_BANDS[0], 0) / people.sum()) > 0.5:
                hint = (
                    f"{newcomers:.0%} of the tested {word.users} had no history yet, and no method "
                    "can be personal for them."
                )
                if self.setup.split == "date":
                    hint += f" A random split tests the known {word.users}."
                return replace(verdict, detail=f"{verdict.detail} {hint}")
        return verdict

    @property
    def best(self) -> Method:
        """The method with the most hits."""
        return self.methods[self.leaderboard.index[0]] if self.trials else Popular()

    @property
    def measures(self) -> dict[str, Measure]:
        """The leaderboard's columns, less RMSE and MAE if no method predicts ratings."""
        every = measures(self.setup.word, self.setup.n)
        return {name: measure for name, measure in every.items() if name in self.leaderboard}

    @property
    def notes(self) -> list[str]:
        """How it was tested, and what was left out."""
        word = self.setup.word
        tested = (
            f"Lists of {self.setup.n}, from the whole catalogue, were judged for "
            f"{len(self.hits):,} {word.user if len(self.hits) == 1 else word.users}."
        )
        by_reason: dict[str, list[str]] = {}
        for name, why in self.skipped.items():
            by_reason.setdefault(why, []).append(name)
        left_out = [f"Left out: {listed(names)}. {why}" for why, names in by_reason.items()]
        return [f"{self.setup} {tested}", *left_out]

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """Most hits first. RMSE and MAE are blank for methods that only put items in order."""
        rows = {
            name: self._people[name].mean().to_dict()
            | pd.DataFrame([trial.figures for trial in trials]).mean().to_dict()
            for name, trials in self.trials.items()
        }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")
        if not rows:
            return table
        table["hits"] *= 100
        order = [name for name in measures(self.setup.word, self.setup.n) if name in table]
        return table[order].sort_values("hits", ascending=False, kind="stable").astype("Float64")

    def spelt(self) -> pd.DataFrame:
        """The leaderboard as text, under plain headings."""
        columns = {
            measure.label: [
                "–" if pd.isna(value) else measure.spell(value) for value in self.leaderboard[name]
            ]
            for name, measure in self.measures.items()
        }
        return pd.DataFrame(columns, index=list(self.leaderboard.index))

    @cached_property
    def hits(self) -> pd.DataFrame:
        """People × methods. Someone tested in several folds counts once, with their average."""
        return self._per_person("hits")

    @cached_property
    def gains(self) -> pd.DataFrame:
        """Extra hits per 100 people over bestsellers: mean, low and high."""
        return gains(self.hits).sort_values("mean", ascending=False)[["mean", "low", "high"]]

    @cached_property
    def by_history(self) -> pd.DataFrame:
        """Per length of history: how many `people`, then each method's hits per 100 of them."""
        bands = {
            name: pd.concat([trial.people for trial in trials]).groupby("history")["hits"]
            for name, trials in self.trials.items()
        }
        table = pd.DataFrame({name: 100 * hits.mean() for name, hits in bands.items()})
        table.insert(0, "people", bands[BASELINE].size())
        return table.set_axis(np.array(HISTORY_BANDS)[table.index])

    @cached_property
    def by_popularity(self) -> pd.DataFrame:
        """Per band of items: how many held-out `likes`, then the share that each method found."""
        totals = {
            name: pd.concat([trial.popularity for trial in trials])
            .groupby(level=0, sort=False)
            .sum()
            for name, trials in self.trials.items()
        }
        table = pd.DataFrame({name: t["found"] / t["wanted"] for name, t in totals.items()})
        table.insert(0, "likes", totals[BASELINE]["wanted"])
        return table[table["likes"] > 0]

    @cached_property
    def calibration(self) -> dict[str, pd.Series]:
        """For methods that predict ratings: the average real rating, by predicted rating."""
        curves = {}
        for name, trials in self.trials.items():
            if bins := [trial.calibration for trial in trials if trial.calibration is not None]:
                sums = pd.concat(bins).groupby(level=0).sum()
                means = sums.div(sums["ratings"], axis=0)[sums["ratings"] >= FEWEST_IN_BIN]
                if len(means):
                    curves[name] = means.set_index("predicted")["actual"]
        return curves

    def _per_person(self, column: str) -> pd.DataFrame:
        return pd.DataFrame({name: people[column] for name, people in self._people.items()})

    @cached_property
    def _people(self) -> dict[str, pd.DataFrame]:
        return {
            name: pd.concat([t.people for t in trials]).groupby(level=0).mean()
            for name, trials in self.trials.items()
        }
