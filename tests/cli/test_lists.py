import io

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.cli import main
from tests.tables import two_camps


@pytest.fixture
def recsys(tmp_path, monkeypatch, capsys):
    """Run a command on the two camps; give its table, or its complaint."""
    monkeypatch.chdir(tmp_path)
    two_camps().to_frame().to_csv("ratings.csv", index=False)
    two_camps().items.to_csv("books.csv")

    def run(command, options="", source="ratings.csv --items books.csv"):
        status = main(f"{command} {source} {options}".split())
        out, err = capsys.readouterr()
        return err if status else pd.read_csv(io.StringIO(out)) if out else None

    return run


def test_recommend_prints_everyones_top_ten(recsys):
    expected = rc.train(two_camps()).recommend()
    pd.testing.assert_frame_equal(recsys("recommend").iloc[:, :5], expected.iloc[:, :5], rtol=1e-4)


def test_settings_rules_and_newcomers(recsys, tmp_path):
    (tmp_path / "stock.txt").write_text("\n".join(f"i{k}" for k in range(30)))
    rules = rc.Rules({"year": (1955, 1990)}, only=[f"i{k}" for k in range(30)], cap={"author": 1})
    expected = rc.train(two_camps(), rc.MF(3, 2)).recommend(history={"i0": 5}, n=4, rules=rules)
    found = recsys(
        "recommend",
        "--method mf --factors 3 --regularization 2 --rated i0=5 -n 4 "
        "--include year=1955..1990 --only stock.txt --cap author=1",
    )
    assert found.item.tolist() == expected.item.tolist()


def test_similar_and_audience_from_a_saved_model(recsys):
    recommender = rc.train(two_camps(), rc.SVD())
    assert recsys("recommend", "--method svd --save m.recsys -o lists.parquet") is None
    assert len(pd.read_parquet("lists.parquet")) == 1200
    near = recsys("similar", "i3 --metric cosine", "m.recsys")
    assert near.similar.tolist() == recommender.similar("i3", metric="cosine").similar.tolist()
    people = recsys("recommend", "--audience new", "m.recsys")
    assert people.user.tolist() == recommender.audience("new").user.tolist()


def test_items_may_follow_the_options(recsys):
    assert recsys("similar", "--method svd i3 i4").item.unique().tolist() == ["i3", "i4"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method svd --solver als", "svd has no setting 'solver'"),
        ("--method mf --factors 0", "factors must be"),
        ("--method mf --solver gradient --learning-rate 99", "learning rate 99"),
        ("-o lists.pdf", ".csv, .xlsx or .parquet"),
        ("-o ratings.csv", "is an input"),
        ("-o nowhere/lists.csv", "no folder"),
    ],
)
def test_mistakes_get_one_clear_line(recsys, options, message):
    assert message in recsys("recommend", options).splitlines()[-1]
