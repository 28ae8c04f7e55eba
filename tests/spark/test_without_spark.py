"""What works, or is refused, before Spark starts."""

import subprocess
import sys

import numpy as np
import pytest

from recsys_core import spark
from recsys_core.cli import main
from recsys_core.histories import Histories
from recsys_core.spark.models import HELD_AT_ZERO, SparkRatingModel


def test_it_says_what_to_install(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    monkeypatch.setattr(spark, "find_spec", lambda name: None)
    assert main(["recommend", "in", "--spark", "local", "-o", "out"]) == 1
    said = capsys.readouterr().err
    assert "recsys-lab[spark]" in said and "Java 17" in said


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ([], "-o FOLDER"),
        (["-o", "out", "--method", "ease"], "implicit-als, or mf"),
        (["-o", "out", "--method", "mf", "--solver", "lbfgs"], "als solver"),
        (["-o", "out", "--min-item-ratings", "5"], "--min-item-ratings does not work"),
        (["-o", "out", "-n", "0"], "from 1 to"),
    ],
)
def test_what_spark_cannot_do_is_refused(more, message, capsys):
    assert main(["recommend", "in", "--spark", "local", *more]) == 1
    assert message in capsys.readouterr().err


def test_the_command_and_saved_models_do_not_import_pyspark():
    code = "import sys, recsys_core.cli.recommend, recsys_core.spark.models; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "recsys_core.spark" in loaded and "pyspark" not in loaded


def test_explanations_add_up_and_a_newcomer_gets_the_offsets():
    random = np.random.default_rng(0)
    model = SparkRatingModel(
        known=np.ones(6, bool),
        vectors=np.column_stack([np.ones(6), random.normal(size=(6, 2))]),
        offsets=random.normal(3, size=6),
        precision=np.diag([HELD_AT_ZERO, 0, 0]),
        penalty=0.1,
        intercept=True,
    )
    ratings = np.array([5, 1, np.nan, 4])
    history = Histories.from_triples(np.zeros(4, int), np.arange(4), ratings, (1, 6))
    (part,) = model.explain(history, 5)
    assert part.baseline + part.terms.sum() == pytest.approx(model.score(history)[0, 5])
    np.testing.assert_allclose(model.score(Histories.empty(6))[0], model.offsets)
