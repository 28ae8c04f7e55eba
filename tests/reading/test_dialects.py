import csv
import io
import random

import pytest

import recsys_core as rc
from recsys_core.reading import delimited
from tests.reading.files import CLEAN, ROWS, WANTED, lines, pairs, read

SAME = {
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Reader survey, March\n\n" + CLEAN,
    "title with two commas": "Survey, March, all readers\n" + CLEAN,
    "padded title": "Survey,,\n,,\n" + CLEAN + ",,\n,,\n",
    "export details": "Exported by,ana\nRows,17\nDate,2024-01-31\n\n" + CLEAN,
    "long notes": "A note of sorts\n" * 70 + CLEAN.replace(",", ";"),
    "totals row": CLEAN + "Total,4,51\n",
    "ids as formulas": CLEAN.replace("Kim", '="Kim"'),
    "comments": "# made by a script\n# columns: user, item and rating\n" + CLEAN,
    "group names": "Who,What,Opinion\n" + CLEAN,
    "spaces after separators": CLEAN.replace(",", ", "),
    "spaces before quotes": "user, item, rating\n"
    + "".join(f'{u}, "{i}", {r}\n' for u, i, r in ROWS),
    "single quotes": "".join(f"'{u}','{i}',{r}\n" for u, i, r in ROWS),
    "aligned with spaces": "user  item rating\n"
    + "".join(f'{u:6} "{i}"   {r} \n' for u, i, r in ROWS),
    "trailing separators": "user,item,rating\n" + lines().replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "blank lines inside": CLEAN.replace("\nben", "\n\n   \nben"),
    "omitted last cells": "user,item,rating,comment\n" + lines(),
    "pasted twice": CLEAN + CLEAN,
    "title and no header": "Ratings for March\n\n" + lines(),
    **{f"no header {mark!r}": lines(mark) for mark in (",", ";", "\t", "|", "::")},
}


@pytest.mark.parametrize("kind", SAME)
def test_every_spelling_gives_the_same_data_set(kind):
    data = read(SAME[kind])
    assert pairs(data) == WANTED
    assert data.fingerprint == read(CLEAN).fingerprint


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Cien años de soledad"),
        ("cp1252", "Ender’s Game"),
        ("cp1252", "Bjørn på eventyr"),
        ("cp1252", "À la recherche du temps perdu, première"),
        ("latin-1", "São João"),
        ("cp1250", "Příliš hlučná samota"),
        ("cp1251", "Война и мир"),
        ("gbk", "红楼梦三国演义"),
        ("utf-8", "é"),
        ("utf-16", "ノルウェイの森"),
    ],
)
def test_encodings(encoding, title):
    assert title in read(CLEAN.replace("Kim", f'"{title}"').encode(encoding)).items.index


def test_a_guessed_encoding_is_said():
    assert "read as cp1252" in str(read(CLEAN.replace("Kim", "Bjørn").encode("cp1252")).report)


def test_accents_and_escapes_far_below_the_top():
    plain = "".join(f'"u{n}";"Emma";"4"\n' for n in range(9000))
    data = read((plain + '"z";"Les Misérables";"3"\n"z";"The \\"Genius\\"";"2"\n').encode("cp1252"))
    assert set(data.items.index) == {"Emma", "Les Misérables", 'The "Genius"'}


@pytest.mark.parametrize("mark", ["\t", "::", "|"])
def test_a_title_may_begin_with_a_quote_where_nothing_is_quoted(mark):
    assert '"Weird Al" Live' in read(lines(mark).replace("Kim", '"Weird Al" Live')).items.index


def test_line_numbers_count_breaks_inside_cells():
    text = 'user,item,rating,review\nana,Kim,4,"Good,\nreally, truly, so, yes\n\ngood"\n'
    data = read(text + "gus,Kim,great,\n" + lines().replace("\n", ",\n").replace("ana", "al"))
    assert pairs(data)["ana", "Kim"] == 4
    assert data.report.rows[["line", "outcome"]].to_numpy().tolist() == [[6, "rejected"]]


@pytest.mark.parametrize("later", ["Kim", '"Kim"', 'Kim"', '"Kim, a life"'])
@pytest.mark.parametrize("broken", ['gus,"Dune,4', 'gus,Dune,"4', '"gus,Dune,4'])
def test_an_unclosed_quote_costs_only_its_own_line(broken, later):
    data = read(f"user,item,rating\n{broken}\n" + lines().replace("Kim", later))
    assert data.n_ratings == len(ROWS)
    assert data.report.rows.line.tolist() == [2]
    assert "quote" in str(data.report)


def test_unquoted_decimal_commas_are_refused_with_the_cause():
    with pytest.raises(rc.DataError, match="needs quotes"):
        read("user,item,rating\n" + lines().replace("\n", ",5\n"))


def test_a_row_short_of_a_cell_is_not_shifted():
    data = read(CLEAN + "gus,4\n")
    assert pairs(data) == WANTED
    assert data.report.counts["rejected"] == 1


TITLES = [
    *("Emma", "1984", "NA", "null", "007", "7", "Crime; a History", "I, Robot", 'The "Genius"'),
    *("Two\nlines", "Les Misérables", "a|b", "Tab\there", "'Salem's Lot", "2001: A Space Odyssey"),
    *("12345678901234567890", "=1+1", "War and Peace", "#1"),
]


@pytest.mark.parametrize("seed", range(120))
def test_random_tables_in_random_dialects_read_back(seed, monkeypatch):
    draw = random.Random(seed)
    monkeypatch.setattr(delimited, "SMALLEST_BLOCK", draw.choice([200, 1 << 20]))
    users = draw.choice([["ana", "ben", "Zoë", "cy d"], ["01", "1", "22", "305", "4"]])
    titles = draw.sample(TITLES, draw.randint(3, 12))
    scale = draw.choice([[1, 2, 3, 4, 5], [0.5, 1, 2.5, 4, 4.5], [-2, -1, 0, 1, 2]])
    wanted = {(u, t): draw.choice(scale) for u in users for t in titles if draw.random() < 0.8}
    separator, point = draw.choice(",;\t| "), draw.choice(".,")
    style = draw.choice(
        [
            {},
            {"quoting": csv.QUOTE_ALL},
            {"quoting": csv.QUOTE_ALL, "doublequote": False, "escapechar": "\\"},
        ]
    )
    text, named = io.StringIO(), draw.random() < 0.7
    end = draw.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=separator, lineterminator=end, **style)
    order = draw.sample(range(4), 4) if named else range(3)
    if named:
        text.write(draw.choice(["", "\n", "Survey\n\n", f"sep={separator}\n"]))
        writer.writerow([["User ID", "BOOK", "stars", "shop"][at] for at in order])
    for (user, title), rating in draw.sample(list(wanted.items()), len(wanted)):
        writer.writerow([[user, title, str(rating).replace(".", point), "a"][at] for at in order])
    encoding = draw.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    data = read(text.getvalue().encode(encoding), unrated=[])
    assert pairs(data) == wanted
    assert data.report.counts["kept"] == sum(data.report.counts.values())
