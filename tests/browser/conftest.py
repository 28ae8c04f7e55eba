import shutil
from pathlib import Path

import pytest

from tests.browser.driver import CHROMIUM_ARGS, TIMEOUT, Server


def pytest_collection_modifyitems(items):
    for item in items:
        if "new_page" in item.fixturenames and Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    playwright.expect.set_options(timeout=TIMEOUT * 1000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGS)


@pytest.fixture
def new_page(browser):
    """Each call opens a separate browser profile, with cookies of its own."""

    def new_page(**options):
        options = {"viewport": {"width": 1360, "height": 1000}, **options}
        profile = browser.new_context(**options)
        profile.set_default_timeout(TIMEOUT * 1000)
        return profile.new_page()

    yield new_page
    for profile in browser.contexts:
        profile.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert "Traceback" not in running.log.read_text()
