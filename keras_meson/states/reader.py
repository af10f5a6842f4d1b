"""Files of states, read in chunks of unchecked text. A row's label is its line in the file."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from keras_meson.errors import InputError
from keras_meson.files.text import label, read_lines
from keras_meson.states.columns import read_heading
from keras_meson.states.hdf5 import hdf5_chunks

CHUNK_CELLS = 600_000
MAX_COLUMNS = 200
_HEADER_WITHIN = 100
_HDF5_ENDINGS = (".h5", ".hdf5")


def is_hdf5(path: Path | str) -> bool:
    return Path(path).suffix.lower() in _HDF5_ENDINGS


def _split(lines: Iterator[str] | list[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(lines: list[str], source: str) -> tuple[int, str, list[str]]:
    """The line, separator and cells of the first row that names a `quarks` or a `name` column."""
    if not any(line.strip() for line in lines):
        raise InputError(f"{source} is empty")
    for wanted in ("quarks", "name"):
        for number, line in enumerate(lines):
            for separator in ",;\t| ":
                cells = next(_split([line.strip("\r\n").lstrip("# ")], separator), [])
                columns = [read_heading(cell)[0] for cell in cells]
                # With spaces alone, a title that mentions quarks would pass for a header.
                if wanted in columns and (separator != " " or {"J", "jpc"} & set(columns)):
                    return number, separator, cells
    raise InputError(
        f"{source} has no header row with a `quarks` column (or a `name` column of catalog states)"
    )


def _text_chunks(path: Path | str) -> Iterator[pd.DataFrame]:
    source, lines = label(path), read_lines(path)
    start = list(islice(lines, _HEADER_WITHIN))
    number, separator, header = _find_header(start, source)
    size = len(header)
    if size > MAX_COLUMNS:
        raise InputError(f"{source} has {size} columns, over the limit of {MAX_COLUMNS}")
    reader = csv.reader(
        chain(start[number + 1 :], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    rows: list[list[str]] = []
    labels: list[int] = []
    try:
        for row in reader:
            if not any(row) or row[0].startswith("# ") or row == header or "".join(row).isspace():
                continue
            line = number + 1 + reader.line_num
            if len(row) != size:
                if "".join(row[size:]).strip():
                    raise InputError(
                        f"{source} row {line} has {len(row)} cells under {size} headings; "
                        f"put quotes around a value that holds {separator!r}"
                    )
                row = (row + [""] * size)[:size]
            rows.append(row)
            labels.append(line)
            if len(rows) * size >= CHUNK_CELLS:
                yield pd.DataFrame(rows, index=labels, columns=header, dtype="str")
                rows, labels = [], []
    except csv.Error as error:
        raise InputError(
            f"{source} row {number + 1 + reader.line_num}: unbalanced quotes ({error})"
        ) from None
    if rows:
        yield pd.DataFrame(rows, index=labels, columns=header, dtype="str")


def read_chunks(path: Path | str) -> Iterator[pd.DataFrame]:
    """The rows of a CSV or HDF5 file (`-` is standard input), a bounded number at a time."""
    empty = True
    for chunk in hdf5_chunks(Path(path), CHUNK_CELLS) if is_hdf5(path) else _text_chunks(path):
        empty = False
        yield chunk
    if empty:
        raise InputError(f"{label(path)} has a header but no rows")
