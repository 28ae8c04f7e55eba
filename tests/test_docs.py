"""The examples in the docs run, and their links lead somewhere."""

import gzip
import re
import shlex
import shutil

import pytest

from recsys_core.cli import main
from recsys_core.paths import APP_FOLDER, DATA_FOLDER

PAGES = [APP_FOLDER / "README.md", *sorted((APP_FOLDER / "docs").glob("*.md"))]
# Spark's examples need its session, so tests/spark runs them.
RUNNABLE = [page for page in PAGES if page.stem != "spark" and "```" in page.read_text("utf-8")]
ON_THE_SAMPLE = re.compile(r"^recsys (\w+ (?:ratings\.csv|\S+\.recsys).*)$", re.M)


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    sample = DATA_FOLDER / "book-club"
    (tmp_path / "ratings.csv").write_bytes(
        gzip.decompress((sample / "ratings.csv.gz").read_bytes())
    )
    shutil.copy(sample / "books.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        for command in ON_THE_SAMPLE.findall(code.replace("\\\n", " ")) if language == "sh" else ():
            assert main(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]
