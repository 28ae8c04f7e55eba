"""Links, privacy and restarts, in separate browser profiles."""

import re

import pytest

from tests.browser.driver import click, go_to, idle, visit
from tests.tables import two_camps

expect = pytest.importorskip("playwright.sync_api").expect

REFUSED = "This link does not open"
HOSTILE = "M*A*S*H ![x](/leak.png) $a$ :smile: <a href='/leak'>www.example.com</a> a -> b"


def upload(page, server, name="customers.csv"):
    ratings = two_camps().to_frame()
    ratings["user"] = "jane." + ratings["user"]
    file = {"name": name, "mimeType": "text/csv", "buffer": ratings.to_csv(index=False).encode()}
    visit(page, server.url).locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Read my files").click()
    page.wait_for_url(re.compile(r"data=[0-9a-f]{16}"))
    return idle(page)


def shared_link(page):
    click(page, "Share")
    if page.get_by_role("button", name="Create link").count():
        click(page, "Create link")
    return page.get_by_role("dialog").get_by_test_id("stCode").first.inner_text().strip()


def answer(page):
    """The headline and every table's cells."""
    return page.get_by_test_id("stMain").locator("h3, td")


def read(page):
    expect(page.locator("td").first).to_be_attached()
    return answer(page).all_text_contents()


def heading(page):
    return page.locator("h1").inner_text()


def test_a_deep_link_is_a_fresh_servers_first_request(server, new_page):
    server.restart()
    page = visit(new_page(), f"{server.url}/similar?book=dune&model=mf,factors:8")
    assert heading(page) == "Similar books"
    assert "Dune" in read(page)[0]
    expect(page.get_by_test_id("stSidebar")).to_contain_text("Simulated")
    assert "model=mf%2Cfactors%3A8" in go_to(page, "Recommend").url


def test_refresh_back_and_returning_keep_the_selections(server, new_page):
    page = new_page()
    visit(page, f"{server.url}/recommend?model=mf&reader=reader-0007")
    first = read(page)
    page.get_by_test_id("stButtonGroup").get_by_text("For one book").click()
    second = read(idle(page))
    assert second != first

    page.reload()
    expect(answer(idle(page))).to_have_text(second)
    go_to(page, "Similar books")
    expect(answer(go_to(page, "Recommend"))).to_have_text(second)
    for _ in range(3):
        page.go_back()
        idle(page)
    expect(answer(page)).to_have_text(first)
    page.go_back()
    assert page.url == "about:blank"


def test_a_shared_upload_survives_a_restart_until_it_is_revoked(server, new_page):
    owner, viewer, received = upload(new_page(), server), new_page(), []
    viewer.on(
        "websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(frame))
    )
    key = owner.url.rpartition("data=")[2]
    visit(owner, f"{server.url}/recommend?data={key}&model=mf&reader=jane.u7&n=4")
    owners, link = read(owner), shared_link(owner)
    expect(owner.get_by_role("dialog")).to_contain_text("won't open anywhere else")
    assert "jane" not in link
    expect(answer(visit(viewer, link))).to_have_text(owners)

    def stored_models():
        return {p: p.stat().st_mtime_ns for p in server.home.glob(f"uploads/{key}/models*/mf*")}

    trained = stored_models()
    server.restart()
    expect(answer(visit(viewer, link))).to_have_text(owners)
    assert len(trained) == 1
    assert stored_models() == trained

    assert "My data sets" not in go_to(viewer, "Data").content()
    everything = b"".join(received)
    assert b"customers" in everything
    assert b"jane" not in everything
    assert b"/ui/shell.py" not in everything

    owner.reload()
    click(click(idle(owner), "Share"), "Revoke")
    assert heading(go_to(viewer, "Recommend")) == REFUSED
    assert heading(visit(viewer, link)) == REFUSED


def test_an_upload_opens_in_no_other_browser_without_its_recovery_link(server, new_page):
    owner, other = upload(new_page(), server, "secret-shop.csv"), new_page()
    assert heading(visit(other, owner.url)) == REFUSED
    assert "secret-shop" not in other.content() + visit(other, server.url).content()

    recovery = click(owner, "Manage").get_by_role("dialog").get_by_test_id("stCode").inner_text()
    assert visit(other, recovery.strip()).url == owner.url
    other.reload()
    expect(idle(other).get_by_test_id("stSidebar")).to_contain_text("secret-shop")


def test_a_name_stays_literal(server, new_page):
    page = click(upload(new_page(), server), "Manage")
    page.get_by_role("dialog").get_by_role("textbox", name="Name").fill(HOSTILE)
    name = click(page, "Rename").get_by_test_id("stSidebar").locator("strong", has_text="M*A*S*H")
    assert name.inner_text().replace("\u2060", "") == HOSTILE
    assert name.locator("a, img, .katex").count() == 0
