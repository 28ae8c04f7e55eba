import csv
import io
import zipfile

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core import export
from tests.tables import two_camps

AWKWARD = ["=1+1", "+x", "-x", "@x", " =1", "\tx", "{=1}", "007", "-5", 'a,"b"\nc', "Misérables"]


def test_csv_defuses_formulas_and_nothing_else():
    written = export.to_bytes(pd.DataFrame({"=name": AWKWARD, "score": -1.5}), "csv")
    header, *rows = csv.reader(io.StringIO(written.decode("utf-8-sig")))
    assert written.startswith(b"\xef\xbb\xbf") and header == ["'=name", "score"]
    assert [row[0] for row in rows] == ["'" + text for text in AWKWARD[:6]] + AWKWARD[6:]
    assert {row[1] for row in rows} == {"-1.5"}


def test_excel_holds_text_as_text():
    written = export.to_bytes(pd.DataFrame({"title": AWKWARD, "score": None}), "xlsx")
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(written)).read("xl/worksheets/sheet1.xml")
    back = pd.read_excel(io.BytesIO(written), engine="calamine", dtype=str)
    assert back.title.tolist() == AWKWARD


@pytest.mark.parametrize("kind", export.WRITERS)
def test_batches_add_up_to_everyones_lists(kind, tmp_path, monkeypatch):
    recommender = rc.train(two_camps(), rc.MF(factors=4))
    expected = recommender.recommend(n=4)
    monkeypatch.setattr("recsys_core.recommender.core.ROWS_PER_BATCH", 100)
    recommender.export(path := tmp_path / f"lists.{kind}", n=4)
    readers = {"csv": pd.read_csv, "parquet": pd.read_parquet}
    back = readers[kind](path) if kind in readers else pd.read_excel(path, engine="calamine")
    pd.testing.assert_frame_equal(back.iloc[:, :6], expected.iloc[:, :6], rtol=1e-4)


def test_a_failed_export_keeps_the_old_file(tmp_path):
    def cancel(step):
        if step.fraction:
            raise rc.Cancelled

    (path := tmp_path / "lists.csv").write_text("old")
    with pytest.raises(rc.Cancelled):
        rc.train(two_camps(), rc.Popular()).export(path, progress=cancel)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_too_many_rows_for_excel_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "EXCEL_ROWS", 100)
    with pytest.raises(rc.SettingsError, match="CSV or Parquet"):
        rc.train(two_camps(), rc.Popular()).export(tmp_path / "lists.xlsx")
