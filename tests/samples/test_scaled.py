import pandas as pd
import pytest

from recsys_core.errors import SettingsError
from recsys_core.samples import scaled


def test_chunks_add_up_to_the_size_asked_for_in_either_format(tmp_path, monkeypatch):
    monkeypatch.setattr(scaled, "CHUNK_RATINGS", 7_000)
    for name in ("ratings.csv", "ratings.parquet"):
        scaled.write_ratings(tmp_path / name, readers=501, books=2_000, ratings=20_003)
    table = pd.read_parquet(tmp_path / "ratings.parquet")
    assert len(table) == 20_003
    assert not table.duplicated(["user", "item"]).any()
    assert set(table["user"]) == set(range(1, 502))
    assert table["item"].between(1, 2_000).all()
    assert pd.read_csv(tmp_path / "ratings.csv", dtype=str).equals(table.astype(str))


@pytest.mark.parametrize("ratings", [0, 900])
def test_an_impossible_size_is_refused_before_anything_is_written(tmp_path, ratings):
    with pytest.raises(SettingsError, match="10% of"):
        scaled.write_ratings(tmp_path / "ratings.csv", readers=10, books=100, ratings=ratings)
    assert not any(tmp_path.iterdir())
