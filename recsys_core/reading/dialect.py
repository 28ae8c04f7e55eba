"""How a text file is written: its encoding, separator and quotes."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import IO

import chardet

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading.options import NONE, SEPARATORS, Format

# What spreadsheets and databases save in. Each Windows page covers its Latin counterpart.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "cp949", "gb18030", "big5hkscs"),
)
# A few accents fit several code pages about equally, and the Western one is the commonest.
LEADS: dict[str | None, float] = {"Windows-1252": 2}
EVIDENCE = 1 << 16  # bytes
STAND_IN = "\x1f"  # the parser splits on one character, so a longer separator becomes this


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str
    escape: str
    padded: bool = False  # a space follows each separator
    verbatim: bool = False  # every cell is in quotes, so a space inside them is meant

    @cached_property
    def delimiter(self) -> str:
        """What separates cells once the text has been through `plain`."""
        return self.separator if len(self.separator.encode()) == 1 else STAND_IN

    def plain(self, text: str) -> str:
        """The same lines with exactly one character between cells."""
        if self.separator == " ":
            return re.sub(r'(?m)("[^"\n]*")|^ +| +$|( ) +', r"\1\2", text)
        if self.delimiter != self.separator:
            text = text.replace(self.separator, self.delimiter)
        if self.padded and self.quote:
            text = re.sub(f"(?<={re.escape(self.delimiter)}) +(?={self.quote})", "", text)
        return text


def lines_with(stream: IO[bytes], test: Callable[[bytes], bool]) -> bytes:
    """Lines from anywhere in the file, since its top may have no accents or inner quotes."""
    found = b""
    stream.seek(0)
    while len(found) < EVIDENCE and (chunk := stream.read(1 << 16) + stream.readline(1 << 16)):
        if test(chunk):
            found += b"".join(line for line in chunk.splitlines(keepends=True) if test(line))
    return found


def find_encoding(name: str, stream: IO[bytes], given: str | None) -> str:
    if given is None:
        stream.seek(0)
        evidence = stream.read(4096)
        if evidence.count(0) <= len(evidence) // 8:  # UTF-16 cannot be cut into lines undecoded
            evidence = lines_with(stream, lambda text: not text.isascii()).replace(b"\0", b"")
        guesses = chardet.detect_all(evidence, ignore_threshold=True, include_encodings=ENCODINGS)
        given = max(guesses, key=lambda g: g["confidence"] * LEADS.get(g["encoding"], 1))[
            "encoding"
        ]
    if given is None:
        raise DataError(
            f"{name} is not a table that can be read: it is damaged or of another kind. "
            "Save it as CSV, Excel or Parquet."
        )
    try:
        "".encode(given)
        encoding = codecs.lookup(given).name
    except (LookupError, ValueError):
        raise SettingsError(f"There is no encoding {given!r}. Try utf-8 or cp1252.") from None
    return "utf-8-sig" if encoding == "utf-8" else encoding


def find_dialect(top: str, stream: IO[bytes], given: Format) -> Dialect:
    """The likeliest of the dialects that ratings come in; the earlier one wins a tie."""
    lines = [line[:1000] for line in top.split("\n") if line.strip()][-60:]
    body = lines[len(lines) * 4 // 5 :]  # a short table may have more lines of title than of cells
    stated = re.match(r'"?sep=([,;|: \t])', top, re.IGNORECASE)
    separator = given.separator or (stated and stated[1])
    if separator and re.search(r'[\r\n"\0]', separator):
        raise SettingsError(f"{separator!r} cannot be the separator.")
    if separator:
        separators = [SEPARATORS.get(separator, separator.replace("\\t", "\t"))]
    else:
        usual = ("\t", "::", ";", ",", "|", " ")
        shares = {m: max(_share(part, re.escape(m)) for part in (lines, body)) for m in usual}
        separators = [mark for mark in usual if shares[mark] > 0.3]
        if shares[" "] < 0.7 or any(shares[mark] > 0.9 for mark in usual[:3]):
            separators = [mark for mark in separators if mark != " "]  # spaces are in the titles
    escaped = lines_with(stream, lambda text: b"\\" in text and b'\\"' in text)
    sample = "\n".join([*lines, *escaped.decode("ascii", "ignore").splitlines()[:20]])[:100_000]
    escapes = ["\\", ""] if '\\"' in sample else [""]
    dialects = [
        Dialect(
            mark,
            _character("quote", given.quote, _quote(lines, mark)),
            _character("escape", given.escape, escape),
            padded=_share(lines, f"^(?!.*{re.escape(mark)}\\S).*{re.escape(mark)} ") > 0.5,
            verbatim=_share(lines, f'^"[^"]*"({re.escape(mark)}"[^"]*")+$') > 0.9,
        )
        for mark in separators or [","]
        for escape in escapes
    ]

    def consistency(dialect: Dialect) -> float:
        from clevercsv.consistency import ConsistencyDetector
        from clevercsv.dialect import SimpleDialect

        simple = SimpleDialect(dialect.delimiter, dialect.quote, dialect.escape)
        text = dialect.plain(sample).replace("\0", "")
        return ConsistencyDetector().compute_consistency_scores(text, [simple])[simple].Q or 0.0

    return max(dialects, key=consistency) if len(dialects) > 1 else dialects[0]


def _quote(lines: list[str], separator: str) -> str:
    """Tab, pipe and `::` files often quote nothing, and then a title may begin with a quote."""
    before, after = f"(?:^|{re.escape(separator)})", f"(?:$|{re.escape(separator)})"
    if _share(lines, f'{before}".*?"{after}'):
        return '"'
    if _share(lines, f"{before}'.*?'{after}") > 0.8:
        return "'"
    literal = separator == "::" or (separator in "\t|" and _share(lines, f'{before}".*"'))
    return "" if literal else '"'


def _share(lines: list[str], pattern: str) -> float:
    search = re.compile(pattern).search
    return sum(bool(search(line)) for line in lines) / max(len(lines), 1)


def _character(option: str, given: str | None, detected: str) -> str:
    if given is None:
        return detected
    if given in (NONE, ""):
        return ""
    if given not in tuple("\"'`\\^~"):
        raise SettingsError(f"{option} must be one of \" ' ` \\ ^ ~ or {NONE}, not {given!r}.")
    return given
