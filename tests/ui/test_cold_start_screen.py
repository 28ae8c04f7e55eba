import json

import pytest

import recsys_core as rc
from tests.tables import from_rows, two_camps
from ui.cold_start_screen.answers import levels
from ui.job_queue import queue

EXPORT = b"""Book Id,Title,Author,My Rating,Exclusive Shelf
901,Book 1,Author 1,5,read
902,Book 3,Author 3,4,read
903,Elsewhere,Nobody,5,read
"""


def camps(at):
    return {int(title.split()[-1]) % 2 for title in at.dataframe[-1].value["title"]}


def said(at):
    return " ".join(part.value for kind in (at.subheader, at.markdown, at.caption) for part in kind)


def test_stars_change_the_list_without_training_and_can_be_undone(open_page):
    at = open_page("cold_start", upload=two_camps(), model="knn", book="i1")
    start, *averages = (table.value for table in at.dataframe)
    assert [table["predicted"].any() for table in averages] == [True, True, False]
    jobs = len(queue.all())

    at.feedback("any.i1.None").set_value(4).run()
    assert "After 1 answer" in at.subheader[0].value and camps(at) == {1}
    assert "also have" in said(at) and len(queue.all()) == jobs
    at.button("undo.i1").click().run()
    assert at.dataframe[0].value.equals(start)


def test_not_having_read_it_asks_another(open_page):
    at = open_page("cold_start", upload=two_camps(), model="knn")
    first = at.feedback[0].key
    assert at.button("skip").click().run().feedback[0].key != first


def test_a_link_carries_the_ratings(open_page):
    at = open_page("cold_start", upload=two_camps(), model="knn", rated=json.dumps({"i2": 5}))
    assert camps(at) == {0}


def test_an_export_becomes_the_history(open_page):
    at = open_page("cold_start", upload=two_camps(), model="knn")
    at.file_uploader[0].upload("goodreads.csv", EXPORT).run()
    assert "2 of the 3" in at.success[0].value and "After 2 answers" in at.subheader[0].value
    assert camps(at) == {1}


def test_purchases_get_no_stars(open_page):
    bought = rc.load(two_camps().to_frame().query("rating > 3")[["user", "item"]])
    at = open_page("cold_start", upload=bought, model="knn")
    next(button for button in at.button if button.label == "I have it").click().run()
    assert "After 1 answer" in at.subheader[0].value and not at.feedback
    assert not {"star", "stars", "rating", "ratings", "rate"} & set(said(at).lower().split())


def test_a_slider_chooses_the_topic(open_page):
    at = open_page("cold_start", upload=two_camps(), view="tastes")
    next(slider for slider in at.slider if slider.label == "Odd").set_value(1.0).run()
    assert camps(at) == {1}


def test_the_curve_is_measured(open_page):
    at = open_page("cold_start", upload=two_camps(400), view="curve", model="knn")
    assert "beats bestsellers after 1 rating" in at.subheader[0].value


def test_a_new_book_gets_neighbours_an_audience_and_a_measurement(open_page):
    described = {"new-genres": '["Odd"]', "new-author": '["Somebody new"]'}
    at = open_page("cold_start", upload=two_camps(100, 200), view="book", **described)
    assert {int(user[1:]) % 2 for user in at.dataframe[1].value["user"]} == {1}
    assert "the description helps" in at.subheader[1].value


@pytest.mark.parametrize("view", ["reader", "tastes", "curve", "book"])
def test_two_ratings_give_a_result_or_say_why_not(open_page, view):
    at = open_page("cold_start", upload=from_rows([("a", "x", 5), ("b", "y", 1)]), view=view)
    assert not at.error and (at.dataframe or at.info)


@pytest.mark.parametrize(
    ("scale", "stars"),
    [
        ((0.5, 5), [1, 2, 3, 4, 5]),
        ((0, 10), [2, 4, 6, 8, 10]),
        ((-10, 10), [-10, -5, 0, 5, 10]),
        ((0, 1), [0, 1]),
    ],
)
def test_stars_stand_for_the_data_s_own_scale(scale, stars):
    assert levels(from_rows([("a", "x", scale[0]), ("b", "y", scale[1])])) == stars
