"""Fetch pinned files once, and keep only what matches its checksum."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from recsys_core.errors import DataError
from recsys_core.progress import Progress, Step, part

TIMEOUTS = (3, 30)  # seconds to connect, and to wait for more bytes
CHUNK_BYTES = 1 << 18


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str  # "sha256:…", or "git:…" for a git blob id
    size: int  # about how many bytes, for the progress bar

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def matches(self, content: bytes) -> bool:
        kind, _, expected = self.checksum.partition(":")
        if kind == "git":
            kind, content = "sha1", b"blob %d\0" % len(content) + content
        return hashlib.new(kind, content).hexdigest() == expected


def fetch(files: Sequence[Download], folder: Path, progress: Progress) -> None:
    """Download into `folder` whichever files are missing or damaged."""
    import pooch  # slow to import, and the bundled samples never need it

    pooch.get_logger().setLevel("WARNING")
    total, done = sum(file.size for file in files), 0
    for file in files:
        kept = folder / file.name
        if kept.exists() and not file.matches(kept.read_bytes()):
            kept.unlink(missing_ok=True)
        share = part(progress, done / total, (done + file.size) / total)
        # Pooch cannot check a git blob id, so the downloader checks, before the file is kept.
        downloader = partial(_download, file, share)
        pooch.retrieve(file.url, None, fname=file.name, path=folder, downloader=downloader)
        done += file.size


def _download(file: Download, progress: Progress, url: str, target: str, _: object) -> None:
    import requests

    host = urlsplit(url).hostname
    try:
        with (
            requests.get(url, stream=True, timeout=TIMEOUTS) as response,
            Path(target).open("wb") as output,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(CHUNK_BYTES):
                output.write(chunk)
                progress(Step(min(output.tell() / file.size, 1), f"Downloading {file.name}"))
    except requests.HTTPError as error:
        raise DataError(
            f"{host} would not send {file.name} (HTTP {response.status_code}). Try again later."
        ) from error
    except requests.RequestException as error:
        raise DataError(
            f"Could not download {file.name} from {host}: this computer seems to be offline, or "
            "the site is out of reach. The bundled samples and your own files work offline."
        ) from error
    if not file.matches(Path(target).read_bytes()):
        raise DataError(
            f"The {file.name} that {host} sent is not the published file (its checksum differs), "
            "so it was not kept. Try again, or from another network."
        )
