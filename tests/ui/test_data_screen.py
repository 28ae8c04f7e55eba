import threading

import pandas as pd
import pytest

import recsys_core as rc
from recsys_core.export import to_bytes
from recsys_core.overview import cells_frame
from recsys_core.store import Uploads
from tests.app import settle
from tests.reading.files import CLEAN, WANTED, file, pairs, read, with_values
from ui import memory
from ui.data_screen import choose, draft, editing, intake
from ui.job_queue import queue


@pytest.fixture(params=["at once", "queued"])
def either_way(request, monkeypatch):
    if request.param == "queued":
        monkeypatch.setattr(intake, "QUICK", 0)


def click(at, label):
    return settle(next(b for b in at.button if b.label == label).click().run())


def upload(at, content, place=0):
    return settle(
        at.file_uploader[place].set_value(("mine.csv", content.encode(), "text/csv")).run()
    )


def stored():
    (only,) = Uploads().all()
    return Uploads().data(only)


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize("view", ["overview", "tables", "reading", "prepare", "edit"])
@pytest.mark.parametrize("sample", ["book-club", "two-lectures"])
def test_every_view_shows_a_result(open_page, sample, view):
    at = open_page("data", data=sample, view=view)
    assert not at.error
    assert labelled(at.metric, "Ratings").value == ("2" if sample == "two-lectures" else "100,000")
    assert all(len(table.value) <= 200 for table in at.dataframe)


def test_upload_then_add_a_catalogue(open_page, either_way):
    at = click(upload(open_page("data"), CLEAN), "Read my files")
    assert pairs(stored()) == WANTED
    upload(at, "title,author\nDune,Herbert\n", place=3)
    assert stored().items.author["Dune"] == "Herbert"
    assert not queue.all()  # no second copy of the ratings is left in memory


@pytest.mark.parametrize("cancelled", [False, True])
def test_a_large_upload_is_read_in_the_background(open_page, monkeypatch, cancelled):
    gate, read_now = threading.Event(), draft.Draft.read
    monkeypatch.setattr(intake, "QUICK", 0)
    monkeypatch.setattr(draft.Draft, "read", lambda *given: gate.wait(60) and read_now(*given))
    at = upload(open_page("data"), CLEAN)
    labelled(at.button, "Read my files").click().run()
    assert at.run().get("progress")[0].proto.text.startswith("Reading")
    if cancelled:
        labelled(at.button, "Cancel").click().run()
    gate.set()
    assert labelled(settle(at).metric, "Ratings").value == (
        "100,000" if cancelled else str(len(WANTED))
    )
    assert len(Uploads().all()) == (not cancelled)


def test_an_upload_that_cannot_fit_in_memory_is_refused(open_page, monkeypatch):
    at = upload(open_page("data"), CLEAN)
    monkeypatch.setattr(intake, "QUICK", 0)
    monkeypatch.setattr(memory, "free", lambda: 10)
    assert "Remove the columns or rows" in click(at, "Read my files").error[0].value
    assert not Uploads().all()


def test_the_question_is_asked_beside_the_histogram(open_page, either_way):
    at = click(upload(open_page("data"), with_values([99, 1, 3, 5, 99, 4])), "Read my files")
    assert len(at.get("plotly_chart")) == 1
    assert not Uploads().all()
    click(at, "99 means not rated")
    assert stored().report.counts["unrated"] == 2


def test_a_refused_file_can_be_corrected_or_given_up(open_page, either_way):
    at = click(upload(open_page("data"), CLEAN.replace(",", "~")), "Read my files")
    assert at.error
    at = click(at, "Cancel and keep the current data")
    assert labelled(at.metric, "Ratings").value == "100,000"
    at = click(upload(at, "user,item,rating,n\na,b,gripping,4\na,c,dull,2\n"), "Read my files")
    labelled(at.selectbox, "Ratings or counts").select("n")
    click(at, "Read again")
    assert pairs(stored()) == {("a", "b"): 4, ("a", "c"): 2}


def test_preparation_can_be_undone(open_page, either_way):
    at = open_page("data", upload=read(CLEAN), view="prepare")
    settle(labelled(at.number_input, "Fewest ratings per user").set_value(4).run())
    at = click(at, "Apply")
    assert list(stored().users.index) == ["ben", "cy"]
    click(at, "Undo all preparation")
    assert pairs(stored()) == WANTED


def test_saving_a_sample_unchanged_copies_it_exactly(open_page):
    click(open_page("data", data="five-films", view="edit"), "Save changes")
    assert stored().fingerprint == rc.sample("five-films").fingerprint


def test_a_grid_edit_keeps_dates_and_unrated_rows(monkeypatch):
    def edit(grid, **_):
        grid.loc[0, ["0", "1"]] = [2.0, None]
        return grid

    monkeypatch.setattr(editing.st, "data_editor", edit)
    data = read("user,item,rating,date\na,x,5,2024-01-31\nb,x,4,2024-01-31\nb,y,,2024-01-31\n")
    rows = editing._edit_grid(data, cells_frame(data), "key")
    assert rows.fillna({"rating": 0}).iloc[:, :3].to_numpy().tolist() == [
        ["a", "x", 2],
        ["b", "y", 0],
    ]
    assert rows.time.notna().all()


def test_implicit_data_has_no_talk_of_ratings(open_page):
    at = open_page("data", upload=read("customer,product\na,x\nb,x\nb,y\n"))
    assert [metric.label for metric in at.metric][::3] == ["Interactions", "Counts"]


def test_the_templates_load_together():
    long, wide, items, users = (
        file(to_bytes(pd.DataFrame(columns), "csv")) for _, columns in choose.TEMPLATES.values()
    )
    data = rc.load(long, items, users)
    assert data.report.matched == {"users": 1, "items": 1}
    assert pairs(rc.load(wide)) == pairs(data)
