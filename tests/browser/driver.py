"""A real server on loopback, and the few moves that every browser test makes."""

import os
import re
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

CHROMIUM_ARGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
TIMEOUT = 120  # seconds; a first run compiles the kernels
# A busy machine can be silent for longer than any pause, so pages record what they are waiting for.
WATCH = """if (!window.watched) {
    window.watched = true;
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.unanswered = true;
        this.addEventListener('message', () => (window.unanswered = false), {once: true});
        send.call(this, message);
    };
    new MutationObserver(() => (window.lastChange = performance.now()))
        .observe(document, {subtree: true, childList: true, characterData: true});
}"""


class Server:
    """`recsys app`, started from a folder of its own."""

    def __init__(self, home, *options):
        self.home, self.options = home, options
        self.log = home / "server.log"
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        command = ["-m", "recsys_core.cli", "app", "--no-browser", "--port", str(self.port)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [sys.executable, *command, *self.options],
                cwd=self.home,
                env={**os.environ, "RECSYS_HOME": str(self.home)},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + TIMEOUT
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if self.get("/_stcore/health").status == 200:
                    return self
            except OSError:
                time.sleep(0.1)
        self.__exit__()
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()}")

    def __exit__(self, *raised):
        self.process.kill()  # no chance to tidy up, as in a crash
        self.process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def get(self, path, method="GET", **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, headers=headers)
        return connection.getresponse()


def idle(page):
    """Wait until the server has answered, nothing is running or half drawn, and that has held."""
    page.evaluate("window.lastBusy = window.lastChange = performance.now()")
    page.wait_for_function(
        """() => {
            const all = (selector) => [...document.querySelectorAll(selector)];
            const app = document.querySelector('[data-testid=stApp]');
            if (window.unanswered || app?.dataset.testScriptState !== 'notRunning'
                || !all('h1').length
                || all('[data-testid=stProgress], [data-testid=stSkeleton]').length)
                window.lastBusy = performance.now();
            // A table is a canvas; the cells that tests read follow it after a delay.
            if (all('[data-testid=stDataFrame]').some(
                (table) => table.checkVisibility() && !table.querySelector('th')))
                window.lastChange = performance.now();
            return performance.now() - Math.max(window.lastBusy, window.lastChange) > 400;
        }""",
        timeout=TIMEOUT * 1000,
    )
    return page


def visit(page, url):
    page.add_init_script(WATCH)
    page.goto(url)
    return idle(page)


def go_to(page, screen):
    page.get_by_test_id("stSidebar").get_by_role("link", name=screen).click()
    return idle(page)


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    return idle(page)


def upload(page, ratings, items=None, users=None):
    """From the Data screen, with a sample open."""
    for place, file in enumerate((ratings, items, users)):
        if file is not None:
            page.locator("input[type=file]").nth(place).set_input_files(file)
            remove = page.get_by_role("button", name=f"Remove {file.name}")
            remove.wait_for(timeout=TIMEOUT * 1000)
            idle(page)
    return click(page, "Read my files")


def view(page, name):
    page.get_by_role("radio", name=re.compile(name)).click()
    return idle(page)


def search(page, label, words):
    page.get_by_label(label).first.fill(words)
    page.keyboard.press("Enter")
    return idle(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=re.compile(label)).first.fill(option)
    page.get_by_role("option", name=option).first.click()
    return idle(page)


def give_stars(page, count):
    page.get_by_test_id("stFeedbackButton").nth(count - 1).click()
    return idle(page)


def download(page, name):
    with page.expect_download(timeout=TIMEOUT * 1000) as started:
        page.get_by_role("button", name=name).first.click()
    return started.value.path()
