"""A comparison as one HTML file. It holds totals only: no user, item or single rating."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

import jinja2

from recsys_core.evaluation import charts, splits, svg
from recsys_core.evaluation.results import Comparison, Setup
from recsys_core.evaluation.tuning import Tuning
from recsys_core.methods.base import Method


def html_report(
    result: Comparison,
    name: str = "Ratings",
    *,
    source: str = 'rc.load("ratings.csv")',
    remarks: str = "",
    tuning: Tuning | None = None,
) -> str:
    """`source` is the Python that loads the data, and `remarks` a credit or a caveat."""
    drawn = []
    if len(result.trials) > 1:
        leader = charts.leading(result)
        drawn = [charts.by_history(result, leader), charts.by_popularity(result, leader)]
        drawn += [charts.calibration(result)] if result.calibration else []
        drawn = [charts.gains(result), *drawn] if result.verdict.measured else drawn
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(template).render(
        name=name,
        remarks=remarks,
        result=result,
        charts=drawn,
        tuning=tuning,
        curves=charts.validation_curves(tuning) if tuning else [],
        code=python_lines(result, source, tuning),
        svg=svg,
    )


def loading_call(
    paths: Mapping[str, str | Path],
    reading: Mapping[str, object],
    preparation: Mapping[str, object],
) -> str:
    """The Python that reads these files, by role, with these keywords. Folders are left out."""
    names = {role: Path(path).name for role, path in paths.items()}
    call = _spelt("load", [repr(names.pop("ratings", "ratings.csv"))], {**names, **reading})
    return _spelt("prepare", [call], preparation) if preparation else call


def python_lines(result: Comparison, source: str, tuning: Tuning | None = None) -> str:
    """A script that gives the same figures, fit times aside."""
    lines = ["import recsys_core as rc", "", f"data = {source}"]
    options = _options(result.setup)
    if len(result.methods) > 1:
        lines += ["methods = [", *(f"    {_call(m)}," for m in result.methods.values()), "]"]
        lines.append(f"print(rc.compare(data, methods, {options}))")
    else:
        lines.append(f"print(rc.compare(data, {options}))")
    if tuning:
        lines.append(f"values = {dict(tuning.values)!r}")
        start = _call(tuning.start)
        lines.append(f"print(rc.tune(data, {start}, values, goal={tuning.goal!r}, {options}))")
    return "\n".join(lines)


def _options(setup: Setup) -> str:
    spelt = f"split={setup.split!r}, n={setup.n}, seed={setup.seed}"
    return spelt if setup.most_rows == splits.MOST_ROWS else f"{spelt}, most_rows={setup.most_rows}"


def _call(method: Method) -> str:
    return _spelt(type(method).__name__, [], method.changed())


def _spelt(function: str, arguments: list[str], keywords: Mapping[str, object]) -> str:
    named = [f"{name}={value!r}" for name, value in keywords.items()]
    return f"rc.{function}({', '.join([*arguments, *named])})"
