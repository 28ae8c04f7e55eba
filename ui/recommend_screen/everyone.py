"""Export everyone's list, written to disk a batch at a time."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import streamlit as st

import recsys_core as rc
from recsys_core import export
from recsys_core.progress import Progress
from recsys_core.words import words
from ui import cache, jobs, show, state
from ui.widgets.lists import item_table
from ui.widgets.views import pick_view

FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
PREVIEWED = 3


@dataclass(frozen=True)
class Export:
    """A file that lasts as long as its job is remembered."""

    name: str
    folder: TemporaryDirectory[str] = field(default_factory=TemporaryDirectory)

    @property
    def path(self) -> Path:
        return Path(self.folder.name, self.name)

    def read(self) -> bytes:
        return self.path.read_bytes()


def draw(recommender: rc.Recommender, n: int, rules: rc.Rules) -> None:
    data, word, readers = recommender.data, words(recommender.data), state.workspace().readers
    st.subheader(f"The top {n} for each of {len(readers):,} {word.users}")
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = pick_view(FORMATS, "format")
        key = ("export", recommender.method, n, rules, kind)
        job = jobs.find(key)
        if job and job.state == "done":
            size = max(job.result.path.stat().st_size / 1e6, 0.1)
            show.download(
                f"Download ({size:.1f} MB)", job.result.read, job.result.name, type="primary"
            )
        elif st.button("Make the file", type="primary", disabled=bool(job and job.active)):
            export.check_size(kind, len(readers) * min(n, len(data.items)))
            work = partial(_write, recommender, readers, n, rules, kind)
            jobs.start(key, work, "Writing the lists")
            st.rerun()
    if job:
        jobs.watch(job)

    st.caption("The file starts like this. It also marks lists that are short or not personal.")
    preview = cache.call(recommender.recommend, readers[:PREVIEWED], n, rules=rules)
    item_table(data, preview, ["user", "rank", "title", "predicted", "range", "like", "score"])


def _write(
    recommender: rc.Recommender,
    readers: pd.Index,
    n: int,
    rules: rc.Rules,
    kind: str,
    progress: Progress,
) -> Export:
    made = Export(f"top-{n}.{kind}")
    batches = recommender.recommend_in_batches(readers, n, rules=rules, progress=progress)
    export.write_file(batches, made.path)
    return made
