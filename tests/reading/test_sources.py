import datetime
import gzip
import io
import random
import uuid
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

import recsys_core as rc
from recsys_core.reading import limits
from tests.reading.files import CLEAN, ROWS, WANTED, lines, pairs, read

FRAME = pd.DataFrame(ROWS, columns=["user", "item", "rating"])


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d/m/yy"}) as book:
        book.set_properties({"created": datetime.datetime(2024, 1, 1)})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at + 1, 1, row)
    return file.getvalue()


TABLE = [("user", "item", "rating"), *ROWS]
PACKED = {
    "csv": CLEAN.encode(),
    "gz": gzip.compress(CLEAN.encode(), mtime=0),
    "zip": zipped({"x/data.csv": CLEAN, "x/README": "Hello", "__MACOSX/x/._data.csv": "?"}),
    "xlsx": workbook(About=[["Made in March"]], Sheet2=[["Survey"], [], *TABLE], Empty=[]),
    "parquet": FRAME.sample(frac=1, random_state=0).to_parquet(),
}


@pytest.mark.parametrize("kind", PACKED)
def test_containers_are_known_by_content(kind, tmp_path):
    path = tmp_path / "misnamed.txt"
    path.write_bytes(PACKED[kind])
    assert rc.load(path).fingerprint == rc.load(FRAME).fingerprint
    assert pairs(rc.load(str(path))) == WANTED


def test_open_files_are_left_open_and_can_be_read_again():
    for file in (io.StringIO(CLEAN), io.BytesIO(CLEAN.encode())):
        assert pairs(rc.load(file)) == pairs(rc.load(file)) == WANTED


@pytest.mark.parametrize(
    "frame",
    [
        FRAME.astype(object),
        FRAME.astype("category"),
        FRAME.convert_dtypes(),
        FRAME.set_index(["user", "item"]),
        FRAME.set_axis(range(3), axis="columns"),
        FRAME.assign(tags=[["a", "b"]] * len(FRAME), rating=FRAME.rating.astype("float32")),
        FRAME.pivot(index="user", columns="item", values="rating"),
        FRAME.pivot(index="user", columns="item").astype("Sparse[float]"),
        FRAME.pivot(index="item", columns="user", values="rating"),
    ],
)
def test_frames_of_any_type_and_shape(frame):
    before = frame.copy()
    assert pairs(rc.load(frame)) == WANTED
    pd.testing.assert_frame_equal(frame, before)


def test_numbers_as_ids_become_their_digits():
    frame = pd.DataFrame({"user": [1.0, 2.0], "item": [9780441172719.0, 7.0], "rating": [4, 5]})
    wanted = {("1", "9780441172719"): 4, ("2", "7"): 5}
    assert pairs(rc.load(frame)) == wanted
    assert pairs(read(workbook(a=[frame.columns, *frame.to_numpy().tolist()]))) == wanted


def test_a_workbook_brings_its_dates_lines_and_catalogue():
    day = datetime.datetime(2024, 2, 1)
    ratings = [(*TABLE[0], "date"), *[(*row, day) for row in ROWS], ("gus", "Kim", "great", day)]
    data = read(workbook(Books=[("title", "author"), ("Kim", "Kipling")], Data=ratings))
    assert set(data.to_frame().time) == {pd.Timestamp(day)}
    assert data.report.rows.line.tolist() == [len(ratings) + 1]
    assert data.items.author["Kim"] == "Kipling"


def test_merged_cells_name_every_row_that_they_cover():
    file = io.BytesIO()
    FRAME.set_index(["user", "item"]).to_excel(file, engine="xlsxwriter")
    assert pairs(rc.load(file)) == WANTED


def test_a_movielens_zip_brings_catalogue_flags_and_users():
    data = read(
        zipped(
            {
                "ml/u.data": "1\t1\t5\t881250949\n1\t2\t3\t881250950\n2\t1\t4\t881250951\n",
                "ml/u1.base": "1\t1\t5\t881250949\n",
                "ml/u.item": "1|Up (2009)|01-Jan-2009||http://a|0|1\n2|Heat (1995)|01-Jan-1995||http://b|1|0\n",
                "ml/u.genre": "Crime|0\nFamily|1\n",
                "ml/u.user": "1|24|M|writer|05711\n2|53|F|other|94043\n",
            }
        )
    )
    assert data.n_ratings == 3
    assert data.items.loc["2", ["title", "year", "Crime"]].tolist() == ["Heat (1995)", 1995, 1]
    assert data.users.loc["1"].tolist() == [24, "M", "writer", "05711"]


def test_two_likely_tables_are_a_question():
    both = zipped({"march.csv": CLEAN, "april.csv": CLEAN.replace("ana", "al")})
    with pytest.raises(rc.Question, match=r"part='april\.csv'"):
        read(both)
    assert "al" in read(both, part="april.csv").users.index


def test_limits(monkeypatch):
    with pytest.raises(rc.DataError, match="columns, and the limit"):
        read("user," + "a," * limits.MAX_COLUMNS + "\n")
    monkeypatch.setattr(limits, "MAX_BYTES", 2000)
    large = CLEAN + lines() * 100
    for content in (large, gzip.compress(large.encode()), zipped({"a.csv": large})):
        with pytest.raises(rc.DataError, match="larger than the limit"):
            read(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("user,item,rating\n", "no rows"),
        ('[{"user": "a", "item": "b"}]', "JSON"),
        ("<!DOCTYPE html>\n<p>Sign in, please</p>", "web page"),
        ("ana\nben\ncy\n", "one column"),
        (PACKED["gz"][:-20], "cut short"),
        (zipped({}), "empty"),
    ],
)
def test_what_is_no_table_says_so(content, cause):
    with pytest.raises(rc.DataError, match=cause):
        read(content)


def test_missing_files_and_folders(tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(rc.DataError, match=path.name):
            rc.load(path)


def damaged(content, draw):
    content = bytearray(content)
    for _ in range(draw.choice([1, 3, 20])):
        at = draw.randrange(len(content) + 1)
        junk = draw.choice(
            [b"", b'"', b"\n", b",", b"\0", b"\\", draw.randbytes(1), draw.randbytes(9)]
        )
        content[at : at + draw.choice([0, 1, len(junk), 40])] = junk
    return bytes(content)


WHOLE = {
    **PACKED,
    "utf-16": CLEAN.encode("utf-16"),
    "dated": lines("::").replace("\n", "::03/04/2024 10:00\n").encode(),
    "wide": FRAME.pivot(index="user", columns="item", values="rating").to_csv().encode(),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_damaged_bytes_give_a_data_error_or_finite_ratings(kind):
    for seed in range(25):
        content = damaged(WHOLE[kind], random.Random(seed))
        try:
            data = read(content)
        except rc.DataError:
            continue
        assert data.to_frame().rating.abs().lt(float("inf")).all()
        assert data.n_ratings == data.report.counts["kept"] > 0


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_reading_reports_its_progress_and_can_be_cancelled(kind, tmp_path):
    path, steps, numbers = tmp_path / f"ratings.{kind}", [], pd.RangeIndex(400_000)
    table = pd.DataFrame({"user": numbers // 50, "item": numbers % 997, "rating": numbers % 5 + 1})
    getattr(table, f"to_{kind}")(path, index=False)
    assert rc.load(path, progress=steps.append).n_ratings == len(table)
    shares = [step.fraction for step in steps]
    assert len(shares) > 2 and shares == sorted(shares) and 0 < shares[0] < shares[-1] < 1

    def cancel(step):
        raise rc.Cancelled

    with pytest.raises(rc.Cancelled):
        rc.load(path, progress=cancel)


def test_parquet_with_uuids_and_raw_bytes(tmp_path):
    people = [uuid.UUID(int=2**127 + number) for number in (1, 1, 2)]
    columns = {
        "user": pa.array([person.bytes for person in people], pa.uuid()),
        "item": [b"\xfe", b"\xff", b"Dune"],
        "rating": [5, 3, 4],
        "thumbnail": [b"\x89PNG", None, b"\xff\xd8"],
    }
    parquet.write_table(pa.table(columns), tmp_path / "r.parquet")
    wanted = zip(map(str, people), ["\\xfe", "\\xff", "Dune"], strict=True)
    assert pairs(rc.load(tmp_path / "r.parquet")) == dict(zip(wanted, [5, 3, 4], strict=True))
