"""Retake the docs' pictures from the bundled sample: `make screenshots`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM_ARGS, Server, idle, visit

FOLDER = Path(__file__).parent / "images"
PICTURES = {
    "recommend": ("recommend", 900),
    "compare": ("compare", 900),
    "profiles": ("profiles?view=tables&data=five-films", 900),
    "similar": ("similar?view=both&book=dune", 900),
}


def main():
    with TemporaryDirectory() as home, Server(Path(home)) as server, sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_ARGS
        )
        for name, (address, height) in PICTURES.items():
            page = browser.new_page(viewport={"width": 1360, "height": height})
            idle(visit(page, f"{server.url}/{address}")).screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()
