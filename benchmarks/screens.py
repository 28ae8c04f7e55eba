"""Time every screen in Chromium, from a new server to an exported list.

python -m benchmarks.screens FOLDER [--sets sample goodbooks 25m] [--pictures FOLDER]
"""

import argparse
import asyncio
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks import data, scale
from benchmarks.load import Tally, Visitor
from tests.browser import driver
from tests.browser.driver import Server, click, download, give_stars, go_to, search, view
from ui.visitor import COOKIE

SETS = ["sample", *data.FILES, "25m"]
CLICKS = 7
TRAIN_MF = (driver.choose, "Method", "Matrix factorisation"), (click, "Train")
driver.TIMEOUT = 900


class Tour:
    def __init__(self, page, server, pictures):
        self.page, self.server, self.pictures, self.figures = page, server, pictures, {}
        self.received = 0
        page.on("websocket", lambda socket: socket.on("framereceived", self._count))

    def _count(self, frame):
        self.received += len(frame)

    def step(self, label, *moves):
        """Seconds from the first move until the page has stopped changing."""
        self.received, start = 0, time.perf_counter()
        for move, *arguments in moves:
            move(self.page, *arguments)
        seconds = time.perf_counter() - start - self._quiet_for()
        if problems := self.page.get_by_test_id("stAlertContentError").all_inner_texts():
            raise SystemExit(f"{label}: {problems}")
        self.figures[label] = f"{seconds:.1f} s"
        if self.pictures:
            self.page.screenshot(path=f"{self.pictures}-{label.replace(' ', '-')}.png")

    def clicks(self, label, screen, moves, queries):
        """Medians of the time to paint and, for other clicks, of the time on the server."""
        painted, sizes = [], []
        for move, *arguments in moves:
            self.received = 0
            move(self.page, *arguments)
            painted.append(self.page.evaluate("window.lastBusy - window.lastInput"))
            sizes.append(self.received / 1000)
        with ThreadPoolExecutor(1) as thread:  # Playwright holds this thread's event loop
            served = thread.submit(asyncio.run, self._served(*self._identity(), screen, queries))
            served = served.result()
        self.figures[label] = f"{served:.0f} / {median(painted):.0f} ms, {median(sizes):.0f} kB"

    def _identity(self):
        cookies = {cookie["name"]: cookie["value"] for cookie in self.page.context.cookies()}
        query = dict(parse_qsl(urlsplit(self.page.url).query))
        return cookies[COOKIE], {name: query[name] for name in query.keys() & {"data"}}

    async def _served(self, secret, data_set, screen, queries):
        visitor, times = Visitor(data_set, [], [], secret=secret), []
        async with visitor.connect(self.server) as socket:
            for query in queries:
                start = time.perf_counter()
                await visitor.ask(socket, Tally(), screen, query)
                times.append(time.perf_counter() - start)
        return 1000 * median(times)

    def _quiet_for(self):
        return self.page.evaluate("performance.now() - window.lastBusy") / 1000

    def restart(self):
        """A warm start: the sample's model is stored, and the browser has the page's scripts."""
        go_to(self.page, "Recommend").goto("about:blank")
        again = (lambda _: self.server.restart(),)
        self.step("Restart to first screen", again, (driver.visit, self.server.url))

    def run(self, files):
        if files:
            self.step("Upload and read", (driver.upload, *files))
            if self.page.get_by_text("One question first").count():
                self.step("Answer the question", (click, "not rated"))
        self.step("Recommend, training the default", (go_to, "Recommend"))
        self.step("Export everyone", (view, "Export everyone"), (click, "Make the file"))
        lists = pd.read_csv(download(self.page, "Download"), dtype=str, usecols=[0, 1, 2])
        self.figures["Server's peak memory so far"] = peak_memory(self.server)
        readers, books, titles = (
            lists[name].drop_duplicates().sample(2 * CLICKS, random_state=0).tolist()
            for name in ("user", "item", "title")
        )
        self.step("Audience of a book", (view, "For one (book|item)"))
        view(self.page, "For one (reader|user)")
        moves = [(self._pick, "Find a", "^(Reader|User)$", name) for name in readers[CLICKS:]]
        self.clicks("Another reader", "recommend", moves, [{"reader": r} for r in readers[:CLICKS]])
        self.step("Profiles", (go_to, "Profiles"))
        self.step("Profile tables", (view, "The tables"))
        self.step("Similar", (go_to, "Similar"))
        moves = [(self._pick, "Search by", "^(Book|Item)$", title) for title in titles[-CLICKS:]]
        self.clicks("Another book", "similar", moves, [{"book": book} for book in books[:CLICKS]])
        self.step("Classic recipe", (view, "Side by side"))
        self.step("Cold start", (go_to, "Cold start"))
        rated = [",".join(f'"{book}":4' for book in books[: k + 1]) for k in range(CLICKS)]
        queries = [{"rated": f"{{{pairs}}}"} for pairs in rated]
        self.clicks("One more star", "cold_start", [(give_stars, 5)] * CLICKS, queries)
        self.step("Train", (go_to, "Train"))
        self.step("Train a matrix factorisation", *TRAIN_MF)
        self.step("Compare", (go_to, "Compare"), (self._confirm, "Compare all methods"))
        self.step("Share", (click, "Share"), (self._confirm, "Create link"))
        self.page.keyboard.press("Escape")
        self.step("Data", (go_to, "Data"))
        return self.figures

    def _pick(self, page, search_label, list_label, words):
        """Short lists have no search box."""
        if page.get_by_label(search_label).count():
            search(page, search_label, words)
        else:
            driver.choose(page, list_label, words)

    def _confirm(self, page, name):
        if page.get_by_role("button", name=name).count():
            click(page, name)


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return f"{int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e9:.1f} GB"


def files_of(name, folder):
    if name == "25m":
        return [scale.generated(25)]
    return (
        [] if name == "sample" else [data.ratings_file(folder, name), folder / data.FILES[name][1]]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public data sets")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=["sample", "goodbooks", "25m"])
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each step")
    args, columns = parser.parse_args(), {}
    with sync_playwright() as playwright:
        chromium = {"executable_path": shutil.which("chromium"), "args": driver.CHROMIUM_ARGS}
        browser = playwright.chromium.launch(**chromium)
        for name in args.sets:
            with TemporaryDirectory() as scratch:
                files = files_of(name, args.folder)
                page = browser.new_page(viewport={"width": 1360, "height": 1400})
                for event in ("pointerup", "keydown"):
                    mark = "() => window.lastInput = performance.now()"
                    page.add_init_script(f"addEventListener('{event}', {mark}, true)")
                tour = Tour(page, Server(Path(scratch)), args.pictures and args.pictures / name)
                try:
                    start = (lambda _, server: server.__enter__(), tour.server)
                    tour.step("Start to first screen", start, (driver.visit, tour.server.url))
                    if not files:
                        tour.restart()
                    tour.run(files)
                finally:
                    tour.server.__exit__()
                    page.close()
                    columns[name] = tour.figures
                    print(name, tour.figures, flush=True)
    table = pd.DataFrame(columns).reindex(max(columns.values(), key=len)).fillna("")
    for row in [["Step", *columns], ["---"] * (len(columns) + 1), *table.reset_index().to_numpy()]:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
