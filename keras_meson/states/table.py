"""Checked tables of states, from files or DataFrames."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from keras_meson.errors import InputError
from keras_meson.files.text import label
from keras_meson.states import checks
from keras_meson.states.columns import STATE, TARGETS
from keras_meson.states.names import NameIndex, catalog_index
from keras_meson.states.reader import read_chunks
from keras_meson.states.rows import Rows, as_text

Source: TypeAlias = pd.DataFrame | Path | str
MAX_TRAINING_ROWS = 50_000


def _fill_from_names(table: pd.DataFrame, rows: Rows, index: NameIndex | None) -> pd.DataFrame:
    """Rows with a name and no quarks take their empty cells from the state of that name."""
    nothing = pd.Series("", table.index)
    bare = (as_text(table.get("quarks", nothing)) == "").to_numpy()
    if not bare.any():
        return table
    names = as_text(table.get("name", nothing))
    rows.forbid(bare & (names == ""), lambda _: "needs `quarks`, or the `name` of a catalog state")
    index = index or catalog_index()
    named = Rows(rows.source, rows.labels[bare])
    codes, positions = named.each_distinct(names[bare].to_frame(), lambda name: index.find(name)[0])
    known = index.table.iloc[positions].iloc[codes].set_axis(table.index[bare]).reindex(table.index)
    own = {target: table[target].notna() for target in TARGETS if target in table}
    own |= {"h": as_text(table["level"]) != ""} if "level" in table else {}
    for name, column in known.items():
        if (
            stem := str(name).partition("_")[0]
        ) in own:  # The catalog's errors are not those of a user's value.
            column = column.mask(own[stem])
        if name not in table:
            table[name] = column
        elif table[name].dtype.kind in "fi":
            table[name] = table[name].fillna(column)
        else:
            table[name] = table[name].astype(object).mask(as_text(table[name]) == "", column)
    return table


def check_table(
    table: pd.DataFrame, source: str, index: NameIndex | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The checked table with every column that the library needs, and the columns that were given."""
    rows = Rows(source, table.index)
    table, units = checks.with_our_headings(table.reset_index(drop=True), source)
    if "quarks" not in table and "name" not in table:
        raise InputError(f"{source} needs a `quarks` column, or a `name` column of catalog states")
    if "quarks" in table and "J" not in table and "jpc" not in table and "level" not in table:
        raise InputError(f"{source} has no `jpc` column, nor `J` and `P`; write ? for what is undetermined")
    if "quarks" in table and ("J" in table) != ("P" in table) and "jpc" not in table:
        raise InputError(f"{source} needs both a `J` and a `P` column; write ? for what is undetermined")
    checks.read_numbers(table, units, rows)
    table = _fill_from_names(table, rows, index)
    given = list(table.columns)
    checks.read_quantum_numbers(table, rows)
    for target in TARGETS:
        checks.check_measurement(table, target, rows)
    for name in ("name", "family", "level"):
        table[name] = as_text(table[name]) if name in table else ""
    if "h" not in table:
        table["h"] = pd.Series(pd.NA, table.index, "Int64")
    table["synthetic"] = table["synthetic"].fillna(0) if "synthetic" in table else 0
    return table.set_axis(rows.labels), given


def source_name(source: Source) -> str:
    return source.attrs.get("source", "the table") if isinstance(source, pd.DataFrame) else label(source)


def raw_chunks(source: Source) -> Iterator[pd.DataFrame]:
    if not isinstance(source, pd.DataFrame):
        yield from read_chunks(source)
        return
    if source.empty:
        raise InputError("the table has no rows")
    for start in range(0, len(source), 100_000):
        yield source.iloc[start : start + 100_000]


def load_table(source: Source, index: NameIndex | None = None) -> tuple[pd.DataFrame, list[str]]:
    """A whole table, as `check_table` returns it."""
    chunks: list[pd.DataFrame] = []
    for chunk in raw_chunks(source):
        chunks.append(chunk)
        if sum(map(len, chunks)) > MAX_TRAINING_ROWS:
            raise InputError(f"{source_name(source)} is over the limit of {MAX_TRAINING_ROWS:,} rows")
    return check_table(pd.concat(chunks), source_name(source), index)


def read_states(source: Source) -> pd.DataFrame:
    """Read and check a table of states: a CSV or HDF5 file, `-` for standard input, or a DataFrame."""
    return load_table(source)[0].drop(columns=STATE).reset_index(drop=True)
