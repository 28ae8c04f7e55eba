import io

import pandas as pd

from recsys_core.cli import main
from tests.reading.files import CLEAN, with_values


def inspect(folder, text, *flags):
    (folder / "r.csv").write_text(text)
    return main(["inspect", str(folder / "r.csv"), *flags])


def test_it_reports_and_saves_the_account(tmp_path, capsys):
    assert inspect(tmp_path, CLEAN + "gus,Kim,great\n", "--rows", str(tmp_path / "rows.csv")) == 0
    assert "17 kept, 1 rejected" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "rows.csv").line.tolist() == [19]


def test_a_question_names_flags_that_answer_it(tmp_path, capsys):
    text = with_values([-1, 5, 7, 10, -1, 1])
    assert inspect(tmp_path, text) == 1
    assert "--unrated=-1" in capsys.readouterr().err
    for flag, told in (("--unrated=-1", "4 ratings"), ("--unrated=none", "6 ratings")):
        assert inspect(tmp_path, text, flag) == 0
        assert capsys.readouterr().out.startswith(told)


def test_overrides_and_preparation(tmp_path, capsys):
    (tmp_path / "u.csv").write_text("user,country\nana,usa\nben,peru\n")
    flags = ["--users", str(tmp_path / "u.csv"), "--keep-users", "country=usa,chile", "--implicit"]
    assert inspect(tmp_path, CLEAN, *flags) == 0
    assert capsys.readouterr().out.startswith("3 interactions")


def test_a_console_that_lacks_a_letter_still_gets_the_report(tmp_path, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", console)
    assert inspect(tmp_path, CLEAN) == 0
    assert rb"\u201cuser\u201d" in console.buffer.getvalue()
