"""How a text file is written: its encoding, separator and quotes."""

from __future__ import annotations

import codecs
import re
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
WESTERN_LEAD = 1.25
EVIDENCE = 1 << 16  # bytes
STAND_IN = "\x1f"  # the parser splits on one character, so a longer separator becomes this
_TELLING = re.compile(rb'[\x80-\xff]|\\"')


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


def telling_lines(stream: IO[bytes]) -> list[bytes]:
    """Lines from anywhere in the file that have accents or backslash quotes; its top may not."""
    lines: list[bytes] = []
    size = 0
    stream.seek(0)
    while size < EVIDENCE and (chunk := stream.read(1 << 16) + stream.readline(1 << 16)):
        if not chunk.isascii() or (b"\\" in chunk and b'\\"' in chunk):
            found = [line for line in chunk.splitlines() if _TELLING.search(line)]
            lines += found
            size += sum(map(len, found))
    return lines


def find_encoding(name: str, top: bytes, telling: list[bytes], given: str | None) -> str:
    wide = top.count(0) > len(top) // 8  # UTF-16 cannot be cut into lines before it is decoded
    if given is None:
        evidence = top if wide else b"\n".join(telling).replace(b"\0", b"") or b"plain"
        guesses = chardet.detect_all(evidence, ignore_threshold=True, include_encodings=ENCODINGS)
        # A few accents fit several code pages about equally, and the Western one is commonest.
        lead = {"Windows-1252": WESTERN_LEAD}
        given = max(guesses, key=lambda g: g["confidence"] * lead.get(g["encoding"] or "", 1))[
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


def find_dialect(top: str, telling: str, given: Format) -> Dialect:
    """The likeliest of the dialects that ratings come in; the earlier one wins a tie."""
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    lines = [line[:2000] for line in top.split("\n") if line.strip()][:60]
    stated = re.match(r'"?sep=(.)', top, re.IGNORECASE)
    separator = given.separator or (stated and stated[1])
    if separator:
        separators = [SEPARATORS.get(separator, separator.replace("\\t", "\t"))]
    else:
        usual = ("\t", "::", ";", ",", "|", " ")
        separators = [mark for mark in usual if _share(lines, re.escape(mark)) > 0.5] or [","]
        if separators == [" "]:  # a short table may have more lines of title than of cells
            separators = [mark for mark in usual if mark in lines[-1]] or separators
        elif " " in separators and "," not in separators:
            separators.remove(" ")
    sample = "\n".join([*lines, *(line for line in telling.split("\n")[:2000] if '\\"' in line)])
    sample = sample[:30_000]
    escapes = ["\\", ""] if '\\"' in sample else [""]
    dialects = [
        Dialect(
            mark,
            _character("quote", given.quote, _quote(lines, mark)),
            _character("escape", given.escape, escape),
            padded=_share(lines, f"^(?!.*{re.escape(mark)}\\S).*{re.escape(mark)} ") > 0.5,
            verbatim=_share(lines, f'^"[^"]*"({re.escape(mark)}"[^"]*")+$') > 0.9,
        )
        for mark in separators
        for escape in escapes
    ]

    def consistency(dialect: Dialect) -> float:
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
