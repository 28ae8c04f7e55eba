"""Open a path, file or data frame as one or more named tables."""

from __future__ import annotations

import gzip
import io
import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias, cast

import pandas as pd
import pyarrow as pa

from recsys_core.errors import DataError, SettingsError
from recsys_core.reading import limits
from recsys_core.reading.delimited import TextTable
from recsys_core.reading.options import Format
from recsys_core.reading.table import Table, TypedTable

Source: TypeAlias = "str | os.PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame"
Parts: TypeAlias = dict[str, Callable[[Format], Table]]  # a zip's files, or a workbook's sheets

_DAMAGE = (
    *(OSError, EOFError, UnicodeError, NotImplementedError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException),
)


def source_name(source: Source, otherwise: str) -> str:
    if isinstance(source, pd.DataFrame):
        return otherwise
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(name).name if isinstance(name, str | os.PathLike) else otherwise


@contextmanager
def opened(source: Source, otherwise: str) -> Iterator[Parts]:
    """The tables in `source`. While it is open, any damage in it is raised as a DataError."""
    name = source_name(source, otherwise)
    try:
        with ExitStack() as stack:
            if isinstance(source, pd.DataFrame):
                yield {name: lambda _: _frame_table(name, source)}
            else:
                yield _parts(name, _stream(source, stack), stack)
    except FileNotFoundError:
        raise DataError(f"There is no file {source}.") from None
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise DataError(f"{name} cannot be read: {cause}.") from error


def _stream(source: Any, stack: ExitStack) -> IO[bytes]:
    if isinstance(source, str | os.PathLike):
        source = stack.enter_context(Path(source).expanduser().open("rb"))
    if not hasattr(source, "read"):
        kind = type(source).__name__
        raise SettingsError(f"Give a path, an open file or a pandas DataFrame, not a {kind}.")
    if isinstance(source, io.IOBase) and source.seekable():
        source.seek(0)
        if isinstance(source, io.BufferedReader | io.BytesIO):
            return cast(IO[bytes], source)
    return _spooled("The file", source, stack)


def _spooled(name: str, source: Any, stack: ExitStack) -> IO[bytes]:
    """A copy that can be read more than once, and is kept on disk if it is large."""
    copy = stack.enter_context(tempfile.SpooledTemporaryFile(1 << 25))  # noqa: SIM115
    while chunk := source.read(1 << 22):
        copy.write(chunk.encode() if isinstance(chunk, str) else chunk)
        limits.check_size(name, copy.tell(), limits.MAX_BYTES)
    return copy


def _parts(name: str, stream: IO[bytes], stack: ExitStack, depth: int = 0) -> Parts:
    limits.check_size(name, stream.seek(0, io.SEEK_END), limits.MAX_BYTES)
    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    if depth > 2:
        raise DataError(f"{name} is packed inside too many archives. Unpack it first.")
    if magic.startswith(b"\x1f\x8b"):
        unpacked = _spooled(name, gzip.GzipFile(fileobj=stream), stack)
        return _parts(name.removesuffix(".gz"), unpacked, stack, depth + 1)
    if magic == b"PAR1":
        return {name: lambda _: _parquet_table(name, stream)}
    if magic == b"\xd0\xcf\x11\xe0":
        return _sheets(name, stream)
    if magic not in (b"PK\x03\x04", b"PK\x05\x06"):
        return {name: partial(TextTable, name, stream)}
    archive = stack.enter_context(zipfile.ZipFile(stream))
    if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
        size = sum(member.file_size for member in archive.infolist())
        limits.check_size(name, size, limits.MAX_WORKBOOK_BYTES)
        return _sheets(name, stream)

    def unpack(member: zipfile.ZipInfo, given: Format) -> Table:
        limits.check_size(member.filename, member.file_size, limits.MAX_BYTES)
        if member.header_offset < 0:
            raise zipfile.BadZipFile("its list of files is wrong")
        if member.flag_bits & 1:
            raise DataError(f"{name} is locked with a password. Unpack it first.")
        short = PurePosixPath(member.filename).name
        inner = _parts(short, _spooled(short, archive.open(member), stack), stack, depth + 1)
        if len(inner) != 1:
            raise DataError(f"{short} holds several tables. Unpack {name} first.")
        return inner.popitem()[1](given)

    return {
        member.filename: partial(unpack, member)
        for member in archive.infolist()
        if member.file_size and not _is_clutter(PurePosixPath(member.filename))
    }


def _is_clutter(path: PurePosixPath) -> bool:
    about = path.stem.lower() in ("readme", "license", "licence") or path.suffix in (".md", ".pdf")
    return about or any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _frame_table(name: str, frame: pd.DataFrame) -> Table:
    if frame.columns.nlevels == 2 and frame.columns.get_level_values(0).nunique() == 1:
        frame = frame.droplevel(0, axis="columns")  # a pivot names its values above the columns
    index = frame.index
    if any(index.names) or not pd.api.types.is_integer_dtype(index.dtype):
        labels = [label or "" for label in index.names]
        repeated = all(label and label in frame.columns for label in labels)
        frame = frame.reset_index(names=labels, drop=repeated, allow_duplicates=True)
    numbered = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    return TypedTable.of_frame(name, frame, named=not numbered)


def _parquet_table(name: str, stream: IO[bytes]) -> Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(stream)
    schema = file.schema_arrow
    # pandas stores a frame's leftover row numbers as a column.
    names = [f.name for f in schema if not (f.name.startswith("__index_") and f.type == pa.int64())]

    def read(columns: Sequence[int], size: int) -> Iterator[list[pa.Array]]:
        wanted = [names[column] for column in columns]
        for batch in file.iter_batches(size, columns=wanted):
            batch.validate(full=True)
            yield [batch.column(batch.schema.names.index(column)) for column in wanted]

    limits.check_size(name, file.metadata.num_rows * 8, limits.MAX_BYTES)
    shown = ["" if column.startswith("__index_") else column.strip() for column in names]
    return TypedTable(name, shown, (file.metadata.num_rows, len(names)), read)


def _sheets(name: str, stream: IO[bytes]) -> Parts:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    @contextmanager
    def guarded() -> Iterator[None]:
        try:
            yield
        except CalamineError as error:
            raise DataError(f"{name} is damaged, locked or not a workbook ({error}).") from error

    def read(sheet: str, given: Format) -> Table:
        with guarded():
            cells = workbook.get_sheet_by_name(sheet, load_merged_cells=True)
            rows = cells.to_python(skip_empty_area=False)
        # A name that is merged down several rows belongs to each of them.
        with suppress(MergedCellsNotSupported):
            for (top, left), (bottom, _) in cells.merged_cell_ranges:
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
        return TypedTable.of_frame(f"{name} ({sheet})", pd.DataFrame(rows, dtype=object), False)

    stream.seek(0)
    with guarded():
        workbook = CalamineWorkbook.from_filelike(stream)
    return {sheet: partial(read, sheet) for sheet in workbook.sheet_names}
