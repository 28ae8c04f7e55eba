"""Real Spark, in one session with two executor processes on loopback."""

import re

import numpy as np
import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.paths import APP_FOLDER
from recsys_core.reading.options import Options
from recsys_core.spark import missing

if needs := missing():
    pytest.skip(f"needs {' and '.join(needs)}", allow_module_level=True)

from recsys_core.spark import als, lists, session
from recsys_core.spark.ratings import read_ratings

pytestmark = [pytest.mark.spark, pytest.mark.filterwarnings("ignore:PySpark does not yet")]

# Tiny jobs spend their time compiling and starting tasks, which these settings cut.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
QUICK = {
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.adaptive.enabled": "false",
    "spark.locality.wait": 0,
}


@pytest.fixture(scope="module")
def spark():
    options = " ".join(f"--conf '{name}={value}'" for name, value in QUICK.items())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_SUBMIT_ARGS", f"{options} pyspark-shell")
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        with session.running("local-cluster[2,1,1024]") as running:
            yield running


@pytest.fixture(scope="module")
def messy():
    """Text ids, repeats with and without dates, unrated codes and blanks, and two bad rows."""
    random, size = np.random.default_rng(0), 1500
    rows = pd.DataFrame(
        {
            "Book.ID": random.choice(
                ["007", "7", "NA", 'say "é", then', *"abcdefghijklmnop"], size
            ),
            "stars": random.choice(["1", "2", "3", "4 stars", "5", "99", ""], size),
            "reader": [f"{user:04}" for user in random.integers(120, size=size)],
            "date": random.choice(["13/01/2024", "02/03/2024", "03/02/2024", ""], size),
        }
    )
    rows.loc[5, "stars"], rows.loc[6, "reader"] = "lovely", ""
    return rows


def write_csv(rows, folder):
    folder.mkdir()
    rows[:500].to_csv(folder / "a.csv", sep=";", index=False)
    rows[500:].to_csv(folder / "b.csv", sep=";", index=False)  # larger, so Spark reads it first
    return str(folder)


def assert_fold_in_is_mllibs(table, data, method):
    model, user_factors = als.fit(table, method)
    theirs = user_factors.toArrow().sort_by("user")
    assert theirs["user"].to_pylist() == list(data.users.index)
    expected = np.stack(theirs["features"].to_numpy())
    assert np.abs(expected).max() > 0.1
    ours = model.fold_in(data.histories)[:, -method.factors :]
    np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_csv_reads_as_it_does_locally_and_ratings_fold_in_as_in_mllib(spark, messy, tmp_path):
    local = rc.load(messy, unrated=[99])
    with read_ratings(spark, write_csv(messy, tmp_path / "in"), None, Options.of([99])) as table:
        data = lists.sample_of(table)
        assert data.fingerprint == local.fingerprint
        assert data.report.counts == local.report.counts and all(local.report.counts.values())
        assert_fold_in_is_mllibs(table, data, rc.MF(factors=3, iterations=2, regularization=2))


def test_events_add_up_and_fold_in_as_in_mllib(spark, tmp_path):
    random = np.random.default_rng(1)
    events = pd.DataFrame(random.integers((10, 0, 0), (60, 12, 4), (300, 3)))
    events.columns = ["user", "item", "plays"]
    events["item"] = events["item"].map("{:03}".format)
    events.to_parquet(tmp_path / "in", partition_cols=["item"])
    with read_ratings(spark, str(tmp_path / "in"), None, Options()) as table:
        data = lists.sample_of(table)
        assert data.implicit and data.fingerprint == rc.load(events).fingerprint
        method = rc.ImplicitALS(factors=3, iterations=2, regularization=2)
        assert_fold_in_is_mllibs(table, data, method)


def test_baskets_and_guest_orders_read_as_they_do_locally(spark, tmp_path):
    rows = [f"{at % 23 if at % 4 else 'NULL'},i{at % 5}|i{at % 7}\n" for at in range(60)]
    (path := tmp_path / "in.csv").write_text("customer,products\n" + "".join(rows))
    local = rc.load(path, list_separator="|")
    with read_ratings(spark, str(path), None, Options(list_separator="|")) as table:
        assert table.report.counts == local.report.counts and local.report.counts["rejected"] == 30
        assert table.items.index.equals(local.items.index)


def test_the_docs_example_lists_everyone_and_saves_a_sample(spark, tmp_path, monkeypatch):
    club = rc.sample()
    club.to_frame()[:10_000].to_parquet(tmp_path / "ratings.parquet")
    club.items.to_csv(tmp_path / "books.csv")
    monkeypatch.setattr(lists, "SAMPLE_USERS", 20)
    page = (APP_FOLDER / "docs" / "spark.md").read_text("utf-8")
    (code,) = re.findall(r"^```python\n(.*?)^```", page, re.M | re.S)
    # The JVM keeps the folder that it started in, so paths must be whole.
    code = re.sub(r'"(ratings\.parquet|books\.csv|lists)"', rf'"{tmp_path.as_posix()}/\1"', code)
    exec(code.replace('"local[*]"', "spark"), {"spark": spark})

    saved = rc.open_model(tmp_path / "lists" / session.MODEL_FILE)
    whole = rc.load(tmp_path / "ratings.parquet", tmp_path / "books.csv")
    expected = rc.Recommender(whole, saved.method, saved.model).recommend(
        n=5, rules=rc.Rules(cap={"author": 2})
    )
    written = pd.read_parquet(tmp_path / "lists").sort_values(["user", "rank"], ignore_index=True)
    pd.testing.assert_frame_equal(written, expected, check_dtype=False, atol=1e-4)
    assert 20 <= len(saved.data.users) <= 22 and saved.data.scale == whole.scale
    label = f"A sample of {len(saved.data.users)} of the {len(whole.users)} users"
    assert saved.data.report.notes[0].startswith(label)
    assert not (tmp_path / "lists" / "_checkpoints").exists()
    assert len(spark.sparkContext.statusTracker().getExecutorInfos()) == 3  # with the driver


def test_a_likely_unrated_code_is_asked_about_and_the_folder_stays_free(spark, messy, tmp_path):
    with pytest.raises(rc.Question, match="Does 99 mean"):
        rc.recommend_on_spark(write_csv(messy, tmp_path / "in"), tmp_path / "out", spark)
    assert not any((tmp_path / "out").glob("*"))


def test_a_folder_with_files_is_never_written_to(spark, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(rc.SettingsError, match="new or empty folder"):
        rc.recommend_on_spark(tmp_path, tmp_path, spark)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_missing_path_is_named_without_a_stack_trace(spark, tmp_path):
    with pytest.raises(rc.RecsysError, match=r"^[^\n]*does not exist[^\n]*nowhere[^\n]*$"):
        rc.recommend_on_spark(tmp_path / "nowhere", tmp_path / "out", spark)


def test_a_broken_csv_row_is_named_not_skipped(spark, tmp_path):
    (tmp_path / "in.csv").write_text('user,item,rating\na,x,5\nb,y,3\nb,x,1\nc,"x,3\nd,y,2\n')
    with pytest.raises(rc.RecsysError, match=r'^[^\n]*Malformed CSV record: c,"x,3[^\n]*$'):
        rc.recommend_on_spark(tmp_path / "in.csv", tmp_path / "out", spark)
