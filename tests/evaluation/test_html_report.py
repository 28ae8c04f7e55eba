import html
import re
from xml.etree.ElementTree import fromstring

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.cli import main
from recsys_core.evaluation import svg
from recsys_core.evaluation.charts import Chart
from recsys_core.evaluation.html_report import html_report
from tests.tables import from_rows, two_camps


def test_the_report_is_self_contained_literal_and_anonymous():
    name = "<img src=x> {{ 7 * 7 }} & co"
    page = html_report(rc.compare(two_camps(), [rc.MF(factors=2)]), name, remarks="<b>ours</b>")
    assert html.escape(name) in page and "<img" not in page and "<b>ours" not in page
    assert not re.search(r"<script|<link|https?:|url\(|\bnan\b|\bu\d+\b|Book \d", page)
    assert page.count("<svg") == 4 and "120 readers" in page


def test_a_tiny_table_gets_a_report_too():
    result = rc.compare(from_rows([("a", "x", 5), ("b", "y", 1)]), [rc.SVD()])
    assert "Too little data to tell" in html_report(result)


def test_bars_are_drawn_to_scale():
    chart = Chart("bars", "", "", {"<a>": pd.Series({"p": 1.0, "q": 3.0})}, "x")
    short, tall = (float(bar.get("height")) for bar in fromstring(svg.draw(chart)).iter("rect"))
    assert tall == pytest.approx(3 * short, rel=0.01)


def test_the_command_writes_a_report_whose_python_reproduces_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    two_camps().to_frame().to_csv("ours.csv", index=False)
    command = "--method svd,factors=2 --unrated 1 --min-user-ratings 11 -n 5 --seed 3 -o board.csv"
    extras = ["--tune", "knn:neighbours", "--report", "report.html"]
    assert main(["compare", str(tmp_path / "ours.csv"), *command.split(), *extras]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8")
    assert list(pd.read_csv("board.csv")["method"]) == ["SVD (components 2)", "Bestsellers"]
    assert str(tmp_path) not in page

    exec(html.unescape(re.search("<code>(.*)</code>", page, re.S)[1]), {})
    verdict, *_, tuning = capsys.readouterr().out.splitlines()
    assert "more hits" in verdict and verdict in printed and tuning in printed


@pytest.mark.parametrize(
    ("option", "message"),
    [("--method=best", "no method"), ("--report=ours.csv", ".html"), ("--tune=svd:x", "factors")],
)
def test_the_command_refuses_before_it_reads(option, message, capsys):
    assert main(["compare", "missing.csv", option]) == 1 and message in capsys.readouterr().err
