"""What is known about an upload: its name, its owners and its links."""

from __future__ import annotations

import json
import time
from dataclasses import asdict, dataclass, field
from typing import Any

from recsys_core.store.archive import VERSION, check_version


@dataclass(frozen=True)
class Share:
    """A read-only link to the data as it was when the link was made."""

    token: str
    fingerprint: str
    real_ids: bool = False
    ratings_download: bool = False
    created: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    owners: tuple[str, ...]  # hashes of browsers' secrets
    recovery: str  # the token that makes another browser an owner
    salt: str  # decides the pseudonyms
    created: float
    expires: float | None
    data_file: str = ""
    fingerprint: str = ""
    summary: str = ""
    files: dict[str, str] = field(default_factory=dict)  # role → path of the file as uploaded
    options: dict[str, Any] = field(default_factory=dict)  # how those files were read
    simulated: bool = False  # these two carry over from an edited sample
    credit: str = ""
    caveat: str = ""  # shown on every screen
    imported: dict[str, Any] = field(default_factory=dict)  # the saved model that it came from
    shares: tuple[Share, ...] = ()

    @property
    def expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    def to_json(self) -> bytes:
        return json.dumps({"version": VERSION, **asdict(self)}, indent=1).encode()

    @classmethod
    def from_json(cls, text: bytes) -> Upload:
        stored = json.loads(text)
        check_version(stored.pop("version"))
        stored["owners"] = tuple(stored["owners"])
        stored["shares"] = tuple(Share(**share) for share in stored["shares"])
        return cls(**stored)
