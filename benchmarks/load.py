"""Many visitors browse a real server on loopback while one trains on a million ratings.

    python -m benchmarks.load [--visitors 30] [--minutes 10]

Each visitor speaks Streamlit's protocol over a WebSocket, with a cookie of their own. A click is
timed from its request to the end of the script's output. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import asyncio
import itertools
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

import recsys_core as rc
from recsys_core.samples.scaled import write_ratings
from recsys_core.store import Uploads
from tests.browser.driver import Server
from ui import visitor

PAUSE = (2, 8)  # seconds between one visitor's clicks
POLL = 0.5  # as a page with a progress bar does
SCREENS = ["", "profiles", "train", "compare", "cold_start", *["recommend", "similar"] * 3]
PRIVATE_MARK = re.compile(rb"(?:customer|shop)\d+x")
QUICK, QUICK_SHARE, MOST_GROWTH = 1.0, 0.95, 0.10


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    errors: Counter[str] = field(default_factory=Counter)
    leaks: Counter[str] = field(default_factory=Counter)
    own_marks: int = 0  # shows that the search for leaks can see ids at all
    trained: int = 0
    memory: list[float] = field(default_factory=list)


@dataclass
class Visitor:
    query: dict[str, str]
    readers: list[str]
    books: list[str]
    may_see: set[bytes] = field(default_factory=set)
    secret: str = field(default_factory=visitor.new_secret)

    def connect(self, server: Server):
        cookie = {"Cookie": f"{visitor.COOKIE}={self.secret}"}
        url = f"ws://127.0.0.1:{server.port}/_stcore/stream"
        return connect(url, additional_headers=cookie, max_size=None, proxy=None)

    async def ask(self, socket, tally: Tally, screen: str, query: dict, fragment: str = "") -> str:
        """Run the script once. Returns the id of the progress fragment, if it drew one."""
        request = BackMsg()
        rerun = request.rerun_script
        rerun.page_name, rerun.query_string = screen, urlencode(self.query | query)
        rerun.fragment_id, rerun.is_auto_rerun = fragment, bool(fragment)
        await socket.send(request.SerializeToString())
        while True:
            sent = await socket.recv()
            message = ForwardMsg.FromString(sent)
            self._inspect(sent, message, tally)
            kind = message.WhichOneof("type")
            if kind == "auto_rerun":
                fragment = message.auto_rerun.fragment_id
            elif kind == "script_finished":
                if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return fragment
                fragment = ""  # the job has ended, and the whole page runs again

    def _inspect(self, sent: bytes, message: ForwardMsg, tally: Tally) -> None:
        marks = set(PRIVATE_MARK.findall(sent))
        tally.leaks.update(mark.decode() for mark in marks - self.may_see)
        tally.own_marks += len(marks & self.may_see)
        element = message.delta.new_element
        if element.HasField("exception") or message.HasField("page_not_found"):
            tally.errors[element.exception.message or "page not found"] += 1
        elif element.alert.format == Alert.ERROR or "cannot be used" in element.alert.body:
            tally.errors[element.alert.body] += 1

    async def browse(self, server: Server, tally: Tally, end: float, dice: random.Random) -> None:
        await asyncio.sleep(dice.uniform(0, PAUSE[1]))
        async with self.connect(server) as socket:
            while (start := time.monotonic()) < end:
                screen, query = dice.choice(SCREENS), {}
                if screen == "similar":
                    query["book"] = dice.choice(self.books)
                elif screen in ("profiles", "recommend") and self.readers:
                    query["reader"] = dice.choice(self.readers)
                waiting = await self.ask(socket, tally, screen, query)
                tally.seconds[screen or "data"].append(time.monotonic() - start)
                next_click = time.monotonic() + dice.uniform(*PAUSE)
                while waiting and time.monotonic() < next_click:
                    await asyncio.sleep(POLL)
                    waiting = await self.ask(socket, tally, screen, query, waiting)
                await asyncio.sleep(next_click - time.monotonic())

    async def train(self, server: Server, tally: Tally, end: float) -> None:
        """Train one model after another, each with new settings so that none is cached."""
        async with self.connect(server) as socket:
            for number in itertools.count():
                await asyncio.sleep(POLL)
                if time.monotonic() >= end:
                    return
                query = {"model": f"mf,factors:64,iterations:30,regularization:{10 + number / 100}"}
                waiting = await self.ask(socket, tally, "recommend", query)
                while waiting and time.monotonic() < end:
                    await asyncio.sleep(POLL)
                    waiting = await self.ask(socket, tally, "recommend", query, waiting)


def uploader(store: Uploads, data: rc.Dataset, number: int) -> tuple[Visitor, Visitor]:
    """An owner whose user ids and data set's name carry marks, and a viewer of their link."""
    customer, shop = f"customer{number}x", f"shop{number}x"
    data = replace(data, users=data.users.rename(index=lambda name: f"{customer}-{name}"))
    owner = Visitor({}, list(data.users.index), rated(data), {customer.encode(), shop.encode()})
    upload = store.add(data, shop, visitor.hashed(owner.secret), {})
    owner.query["data"] = upload.id
    link = store.share(upload, real_ids=False, ratings_download=False)
    return owner, Visitor({"share": link.token}, [], owner.books, {shop.encode()})


def rated(data: rc.Dataset) -> list[str]:
    return list(data.items.index[data.histories.popularity > 0])


def cast(home: Path, count: int) -> tuple[Visitor, list[Visitor]]:
    """The trainer, and visitors: a fifth owners, a fifth viewers, and the rest on the sample."""
    store, sample, dice = Uploads(home / "uploads"), rc.sample(), np.random.default_rng(0)
    write_ratings(home / "million.csv", readers=6000, books=4000, ratings=1_000_000)
    trainer, _ = uploader(store, rc.load(home / "million.csv"), 0)
    visitors: list[Visitor] = []
    for number in range(count // 5):
        some = sample.histories.keep(dice.random(sample.histories.cells.nnz) < 0.5)
        visitors += uploader(store, sample.with_histories(some), number + 1)
    while len(visitors) < count:
        visitors.append(Visitor({}, list(sample.users.index), rated(sample)))
    return trainer, visitors


async def crowd(server: Server, trainer: Visitor, visitors: list[Visitor], seconds: float) -> Tally:
    tally, end = Tally(), time.monotonic() + seconds

    async def watch_memory() -> None:
        while time.monotonic() < end:
            tally.memory.append(psutil.Process(server.process.pid).memory_info().rss / 1e6)
            await asyncio.sleep(1)

    browsing = [v.browse(server, tally, end, random.Random(n)) for n, v in enumerate(visitors)]
    await asyncio.gather(watch_memory(), trainer.train(server, tally, end), *browsing)
    return tally


def report(tally: Tally, log: str) -> bool:
    clicks = np.concatenate(list(tally.seconds.values()))
    print(f"{'screen':12}{'clicks':>7}{'median':>9}{'95%':>8}{'slowest':>9}")
    for screen, seconds in [*sorted(tally.seconds.items()), ("all", clicks)]:
        median, high, slowest = np.percentile(seconds, [50, 95, 100])
        print(f"{screen:12}{len(seconds):7}{median:8.2f}s{high:7.2f}s{slowest:8.2f}s")
    fifths = [np.median(part) for part in np.array_split(tally.memory, 5)]
    print("Median MB of memory in each fifth of the run:", *(f"{size:.0f}" for size in fifths))
    for problem, count in (tally.errors + tally.leaks).most_common(10):
        print(f"{count} × {problem}")

    errors = tally.errors.total() + log.count("Traceback")
    quick, growth = np.mean(clicks <= QUICK), fifths[-1] / fifths[2] - 1
    leaks = f"{tally.leaks.total()} sightings of another's data, {tally.own_marks} of one's own"
    targets = {
        f"{errors} errors": errors == 0,
        leaks: not tally.leaks and tally.own_marks > 0,
        f"{quick:.1%} of clicks answered within {QUICK:g} s": quick >= QUICK_SHARE,
        f"memory changed by {growth:+.1%} from the middle to the end": growth <= MOST_GROWTH,
        f"{tally.trained} models trained on a million ratings": tally.trained > 0,
    }
    for finding, met in targets.items():
        print("met   " if met else "MISSED", finding)
    if "Traceback" in log:
        print(log[-4000:], file=sys.stderr)
    return all(targets.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--visitors", type=int, default=30)
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trainer, visitors = cast(Path(folder), args.visitors)
        with Server(Path(folder)) as server:
            tally = asyncio.run(crowd(server, trainer, visitors, 60 * args.minutes))
        store = Uploads(Path(folder) / "uploads")
        tally.trained = len(store.models(store.get(trainer.query["data"])).methods())
        return 0 if report(tally, server.log.read_text()) else 1


if __name__ == "__main__":
    sys.exit(main())
