"""Profiles, Train, Recommend and Similar books, through AppTest."""

import io

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.methods import METHODS
from tests.app import settle
from tests.tables import from_rows, two_camps
from ui import address
from ui.job_queue import queue
from ui.recommend_screen import stock

VIEWS = [
    ("profiles", {}),
    ("profiles", {"view": "tables"}),
    ("train", {}),
    ("recommend", {}),
    ("recommend", {"view": "book"}),
    ("recommend", {"view": "all"}),
    ("similar", {"view": "both"}),
]
TABLES = {
    "catalogue": two_camps,
    "bare": lambda: rc.load(two_camps().to_frame()),
    "purchases": lambda: rc.load(two_camps().to_frame()[["user", "item"]]),
    "two-by-two": lambda: from_rows([("*a*", "<b>x", 5), ("*a*", "y", 1), ("b", "<b>x", 4)]),
}


def press(at, label):
    return settle(next(button for button in at.button if button.label == label).click().run())


def headings(at):
    return " ".join(heading.value for heading in at.subheader)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(("screen", "query"), VIEWS, ids=str)
def test_every_view_opens_on_a_result(open_page, screen, query, table):
    at = open_page(screen, upload=TABLES[table](), **query)
    assert not at.error and not at.main.warning
    assert at.subheader or at.get("plotly_chart") or table == "two-by-two"


@pytest.mark.parametrize("name", METHODS)
def test_every_method_works_on_every_screen(open_page, name):
    for screen in ("train", "recommend", "similar"):
        at = open_page(screen, upload=two_camps(), model=name)
        assert not at.error and at.dataframe and at.subheader


def test_profiles_rank_readers_for_a_typed_item(open_page):
    at = open_page("profiles", data="two-lectures", view="new")
    assert at.dataframe[0].value[["user", "score"]].to_numpy().tolist() == [["u0", 3], ["u1", 2]]
    at = settle(at.number_input[0].set_value(2.0).run())
    assert at.dataframe[0].value.score.tolist() == [6, 4]


def test_profiles_without_a_catalogue_say_what_to_upload(open_page):
    assert "add a catalogue" in open_page("profiles", upload=TABLES["bare"]()).info[0].value


def test_stated_tastes_draw_learned_topics(open_page):
    at = open_page("profiles", data="five-films", view="stated")
    assert not at.error and "Film 5" in at.get("plotly_chart")[0].proto.spec


def test_train_tells_learning_from_overfitting(open_page):
    good = open_page("train", upload=two_camps(), run="mf,factors:2,regularization:3")
    bad = open_page("train", upload=two_camps(), run="mf,factors:8,regularization:0.001")
    assert "It learned" in headings(good) and "overfitting" in headings(bad)


def test_train_overlays_runs_races_solvers_and_hands_the_model_over(open_page):
    at = open_page("train", upload=two_camps(), run="mf,factors:2")
    next(box for box in at.number_input if box.label == "Hidden topics").set_value(3)
    at = press(press(at, "Train"), "Compare solvers")
    charts = [chart.proto.spec for chart in at.get("plotly_chart")]
    assert "hidden topics 2" in charts[0] and any("L-BFGS" in chart for chart in charts)
    assert "mf,factors:3" in press(at, "Use this model").query_params[address.MODEL]


def test_a_diverging_run_names_the_learning_rate(open_page):
    at = open_page("train", data="five-films", run="mf,solver:gradient,learning_rate:99")
    assert "learning rate 99" in at.error[0].value


def test_recommend_applies_rules_and_says_what_they_cost(open_page):
    query = {"with": "genres", "with.genres": '["Odd"]', "reader": "u0", "model": "svd"}
    at = open_page("recommend", upload=two_camps(), **query)
    expected = rc.train(two_camps(), rc.SVD()).recommend("u0", rules=rc.Rules({"genres": "Odd"}))
    assert at.dataframe[1].value.title.tolist() == expected.title.tolist()
    assert any("With these rules" in note.value for note in at.info)


def test_a_stock_list_travels_in_the_link(open_page):
    packed = stock._pack(two_camps(), ("i1", "i3", "i5"))
    at = open_page("recommend", upload=two_camps(), view="all", list=packed)
    assert set(at.dataframe[0].value.title) <= {"Book 1", "Book 3", "Book 5"}
    cut = open_page("recommend", upload=two_camps(), list=packed[:-4])
    assert "cannot be used" in cut.main.warning[0].value


def test_export_holds_everyones_list(open_page):
    press(open_page("recommend", upload=two_camps(), view="all", n="3"), "Make the file")
    made = next(job.result for _, job in queue.all() if job.key[0] == "export")
    assert pd.read_csv(io.BytesIO(made.read())).groupby("user").size().tolist() == [3] * 120


def test_the_classic_recipe_keeps_only_what_is_above_the_threshold(open_page):
    at = open_page("similar", upload=two_camps(), view="classic", book="i3", above="0.7")
    expected = rc.train(two_camps(), rc.SVD()).similar("i3", threshold=0.7)
    assert at.dataframe[0].value.title.tolist() == expected.title.tolist() != []
