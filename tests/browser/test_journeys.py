"""From an uploaded file to a result, as an analyst clicks through it."""

import pandas as pd
import pytest

from tests.browser.driver import choose, click, download, give_stars, go_to, upload, view, visit
from tests.tables import camp, two_camps


@pytest.fixture
def files(tmp_path):
    two_camps(400).to_frame().to_csv(tmp_path / "ratings.csv", sep=";", index=False)
    two_camps(400).items.to_csv(tmp_path / "books.csv")
    return tmp_path


def headline(page):
    return page.locator("[data-testid=stMain] h3").first.inner_text()


def test_upload_train_similar_cold_start(server, new_page, files):
    page = upload(visit(new_page(), server.url), files / "ratings.csv", files / "books.csv")
    assert f"{two_camps(400).n_ratings:,} ratings" in page.get_by_test_id("stSidebar").inner_text()

    choose(go_to(page, "Train"), "Method", "Matrix factorisation")
    assert "It learned" in headline(click(page, "Train"))
    click(page, "Use this model")

    choose(go_to(page, "Similar"), "Book", "Book 13")
    assert "model=mf" in page.url and int(headline(page).split()[-1].strip("”")) % 2 == 1
    assert set(camp(pd.read_csv(download(page, "CSV")).similar)) == {1}

    assert "Knowing nothing" in headline(go_to(page, "Cold start"))
    give_stars(page, 5)
    assert "After 1 answer" in headline(page) and "rated=" in page.url


def test_purchases_to_verdict_to_export(server, new_page, files):
    bought = two_camps(400).to_frame().query("rating > 3")[["user", "item"]]
    bought.set_axis(["Customer", "Product"], axis=1).to_csv(files / "orders.csv", index=False)
    page = upload(visit(new_page(), server.url), files / "orders.csv")

    assert "more hits per 100" in headline(go_to(page, "Compare"))
    assert "more hits per 100" in download(page, "Download report").read_text("utf-8")

    shown = go_to(page, "Recommend").get_by_test_id("stMain").inner_text()
    assert "rating" not in shown.lower() and "star" not in shown.lower().split()
    click(view(page, "Export everyone"), "Make the file")
    lists = pd.read_csv(download(page, "Download"))
    assert len(lists) == 10 * bought.user.nunique() and lists.merge(bought).empty
    best = lists.query("rank == 1")
    assert (camp(best.user) == camp(best.item)).mean() > 0.95
