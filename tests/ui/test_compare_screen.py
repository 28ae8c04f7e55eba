import recsys_core as rc
from recsys_core.words import describe
from tests.app import settle
from tests.tables import two_camps
from ui.compare_screen import running


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_the_verdict_is_there_on_load_and_a_model_can_be_tuned_and_used(open_page):
    at = open_page("compare", upload=two_camps(), view="tune", tuned="SVD")
    assert "more hits per 100 readers than bestsellers" in at.subheader[0].value
    board = at.dataframe[0].value
    assert board["hits"].is_monotonic_decreasing and {"Auto", "Bestsellers"} < set(board["method"])

    labelled(at.selectbox, "Model to use on every screen").select("EASE").run()
    at.button("use.compared").click().run()
    assert at.selectbox("sidebar.model").value == "EASE" and at.button("use.compared").disabled

    settle(labelled(at.button, "Try the values").click().run())
    settle(at.button("use.tuned").click().run())
    tuned = describe(rc.tune(two_camps(), rc.SVD()).best)
    assert at.selectbox("sidebar.model").value == tuned != "SVD"
    assert tuned in set(at.dataframe[0].value["method"])


def test_large_data_waits_for_one_click(open_page, monkeypatch):
    monkeypatch.setattr(running, "STARTS_BY_ITSELF", 10)
    at = open_page("compare", data="five-films")
    assert not at.dataframe
    settle(labelled(at.button, "Compare all methods").click().run())
    assert at.subheader[0].value == "Too little data to tell" and at.dataframe


def test_purchases_get_no_talk_of_ratings_errors(open_page):
    bought = rc.load(two_camps().to_frame().query("rating > 3")[["user", "item"]])
    at = open_page("compare", upload=bought, split="date")
    assert "not one of the choices" in at.warning[0].value
    assert "more hits" in at.subheader[0].value and "rmse" not in at.dataframe[0].value
