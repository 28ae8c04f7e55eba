"""Write tables as CSV, Excel or Parquet, a batch at a time, so that users' text stays text."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from recsys_core.errors import SettingsError

Batches = Iterable[pd.DataFrame]

EXCEL_ROWS = 1_048_575  # a sheet's limit, less the header
CSV_DECIMALS = 7
# Spreadsheets run a cell that starts so, quoted or not. A plain negative number is harmless.
_FORMULA, _NUMBER = r"^\s*[=+\-@]|^[\t\r]", r"^-\d+(\.\d+)?$"


def write_csv(batches: Batches, file: IO[bytes], mark: bool = True) -> None:
    """`mark` writes the byte-order mark without which Excel garbles accents."""
    options = pyarrow.csv.WriteOptions(include_header=False)
    for number, batch in enumerate(batches):
        if not number:
            names = _defused(pa.array(map(str, batch.columns), pa.string())).to_pylist()
            header = pd.DataFrame(columns=names).to_csv(index=False, lineterminator="\n")
            file.write(header.encode("utf-8-sig" if mark else "utf-8"))
        columns = [_csv_column(column) for _, column in batch.items()]
        pyarrow.csv.write_csv(pa.table(columns, [*map(str, range(len(columns)))]), file, options)


def write_xlsx(batches: Batches, file: IO[bytes]) -> None:
    import xlsxwriter

    options = {
        "constant_memory": True,
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "default_date_format": "yyyy-mm-dd hh:mm",
    }
    with xlsxwriter.Workbook(file, options) as workbook:
        sheet, written = workbook.add_worksheet(), 0
        # `write` would take "{=…}" for an array formula whatever the options say.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        for batch in batches:
            check_size("xlsx", written + len(batch))
            if not written:
                sheet.write_row(0, 0, [*map(str, batch.columns)])
            cells = batch.astype(object).where(batch.notna(), None)
            for row in cells.itertuples(index=False, name=None):
                written += 1
                sheet.write_row(written, 0, row)


def write_parquet(batches: Batches, file: IO[bytes]) -> None:
    tables = (pa.Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


WRITERS: dict[str, Callable[[Batches, IO[bytes]], None]] = {
    "csv": write_csv,
    "xlsx": write_xlsx,
    "parquet": write_parquet,
}


def check_size(kind: str, rows: int) -> None:
    if kind == "xlsx" and rows > EXCEL_ROWS:
        raise SettingsError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows, and this table has {rows:,}. "
            "Choose CSV or Parquet, or shorter lists."
        )


def kind_of(path: str | Path) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in WRITERS:
        raise SettingsError(f"Name the file .csv, .xlsx or .parquet, not {Path(path).name!r}.")
    return kind


def write_file(batches: Batches, path: str | Path) -> None:
    """The suffix picks the format. A file already there is replaced only by a complete one."""
    write = WRITERS[kind_of(path)]
    with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            write(batches, file)
        draft.replace(path)


def to_bytes(frame: pd.DataFrame, kind: str) -> bytes:
    file = io.BytesIO()
    WRITERS[kind]([frame], file)
    return file.getvalue()


def _csv_column(column: pd.Series) -> pa.Array:
    values = pa.array(column.astype(str) if column.dtype in (object, "category") else column)
    if pa.types.is_float64(values.type):
        return pc.round(values, CSV_DECIMALS)
    if pa.types.is_timestamp(values.type):
        return values.cast(pa.timestamp("s"), safe=False)
    is_text = pa.types.is_string(values.type) or pa.types.is_large_string(values.type)
    return _defused(values) if is_text else values


def _defused(text: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(text, _FORMULA)
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)
