"""Turning a table as it was written into a checked one."""

from typing import Any

import numpy as np
import pandas as pd

from keras_meson.errors import InputError, quoted
from keras_meson.files.numbers import BLANKS, decimal_mark, parse_number
from keras_meson.states.columns import KINDS, QUANTUM_NUMBERS, STATE, TARGETS, read_heading
from keras_meson.states.notation import cells, parse_state
from keras_meson.states.rows import Rows, as_text, per_state
from keras_meson.states.state import State

MAX_H = 99
MAX_ENERGY = 100_000.0
_NUMERIC = [f"{target}{end}" for target in TARGETS for end in ("", "_err", "_err_lo", "_err_hi")]
_NUMERIC += ["h", "synthetic", "charge", "I3", "exotic", "mcid"]
_WHOLE = ("h", "synthetic", "charge", "exotic", "mcid")
_KIND_SPELLINGS = {kind.replace("_", ""): kind for kind in KINDS} | {
    "limit": "upper_limit",
    "<": "upper_limit",
}


def with_our_headings(table: pd.DataFrame, source: str) -> tuple[pd.DataFrame, dict[str, float]]:
    """The table under canonical column names, without nameless empty columns, and each column's unit."""
    columns, units = {}, {}
    for number, (heading, column) in enumerate(table.items(), 1):
        name, unit = read_heading(str(heading))
        if name == STATE or (not name and not as_text(column).any()):
            continue
        name = name or f"column{number}"
        if name in columns:
            raise InputError(f"{source} has two columns that mean {quoted(name)}")
        columns[name], units[name] = column, unit
    return pd.DataFrame(columns), units


def read_numbers(table: pd.DataFrame, units: dict[str, float], rows: Rows) -> None:
    """Replace the text of the numeric columns by numbers in MeV."""
    texts = {
        name: as_text(table[name])
        for name in _NUMERIC
        if name in table and table[name].dtype.kind not in "fiub"
    }
    plain = {
        name: text.str.fullmatch(r"-?[0-9]{1,15}(\.[0-9]*)?([eE][-+]?[0-9]{1,2})?")
        for name, text in texts.items()
    }
    commas = any(text[~plain[name]].str.contains(",").any() for name, text in texts.items())
    evidence = [*texts.values(), *(as_text(table[name]) for name in ["I"] if commas and name in table)]
    mark = decimal_mark(cell for text in evidence for cell in text.unique()) if commas else None
    for name in (name for name in _NUMERIC if name in table):
        if name in texts:
            simple = plain[name].to_numpy() & (mark != ",")
            values = (
                texts[name]
                .where(simple)
                .astype("double[pyarrow]")
                .to_numpy(float, na_value=np.nan, copy=True)
            )

            def read(cell: str, name: str = name) -> float:
                try:
                    return np.nan if cell == "?" else parse_number(cell, mark)
                except InputError as error:
                    raise InputError(f"{name} {error}") from None

            if not simple.all():
                others = Rows(rows.source, rows.labels[~simple])
                codes, numbers = others.each_distinct(texts[name][~simple].to_frame(), read)
                values[~simple] = np.array(numbers)[codes]
        else:
            values = table[name].to_numpy(float, na_value=np.nan)
        table[name] = _whole(name, values, rows) if name in _WHOLE else values * units[name]


def _whole(name: str, values: np.ndarray, rows: Rows) -> Any:
    low, high = {"h": (0, MAX_H), "synthetic": (0, 1)}.get(name, (-(10**9), 10**9))
    rows.forbid(
        (values < low) | (values > high) | (np.abs(np.modf(values)[0]) > 0),
        lambda i: f"{name}={values[i]:g} must be a whole number from {low} to {high}",
    )
    return pd.array(values, "Int64")


def read_quantum_numbers(table: pd.DataFrame, rows: Rows) -> None:
    """Add the column of State objects, and write I, J, P, C and G the canonical way."""
    names = ["quarks", *QUANTUM_NUMBERS, "jpc"]
    given = [name for name in names if name in table]

    def read(*values: str) -> State:
        row = dict(zip(given, values, strict=True))
        return parse_state(*(row.get(name, "") for name in names))

    table["quarks"] = as_text(table["quarks"])
    codes, states = rows.each_distinct(table[given].apply(as_text), read)
    merged, distinct = pd.factorize(pd.Series(states, dtype=object))
    table[STATE] = pd.Categorical.from_codes(merged[codes], distinct)
    written = [cells(state) for state in states]
    for name in QUANTUM_NUMBERS:
        if name in table:
            table[name] = pd.Series(
                np.array([row[name] for row in written], object)[codes], table.index, object
            )


def _read_kind(target: str, text: str) -> str:
    key = text.lower().replace("_", "").replace(" ", "").replace("-", "")
    if key not in _KIND_SPELLINGS and text.lower() not in BLANKS:
        raise InputError(f"{target}_kind {quoted(text)} must be one of {', '.join(KINDS)}")
    return _KIND_SPELLINGS.get(key, "")


def check_measurement(table: pd.DataFrame, target: str, rows: Rows) -> None:
    """Check a mass or a width, and fill in its errors and its kind."""
    nothing = pd.Series(np.nan, table.index)
    values = table.get(target, nothing).to_numpy()
    rows.forbid(values <= 0, lambda i: f"{target}={values[i]:g} must be positive; leave it empty if unknown")
    rows.forbid(
        values > MAX_ENERGY, lambda i: f"{target}={values[i]:g} is over the limit of {MAX_ENERGY:g} MeV"
    )
    if target == "mass":
        least = per_state(table, lambda state: state.flavour.least_mass)
        rows.forbid(
            values < least,
            lambda i: (
                f'mass={values[i]:g} is far too low for "{table[STATE].iloc[i].flavour}", '
                f"which needs over {least[i]:g}; masses are in MeV, not GeV"
            ),
        )
    kinds = pd.Series("", table.index)
    if (column := f"{target}_kind") in table:
        codes, read = rows.each_distinct(
            as_text(table[column]).to_frame(), lambda text: _read_kind(target, text)
        )
        kinds = pd.Series(pd.array(read, "str")[codes], table.index)
        rows.forbid(
            (kinds == "none") & (values > 0),
            lambda i: (
                f"{target}={values[i]:g} is given, but {column} is none; empty the kind or write measured"
            ),
        )
    low, high, both = (table.get(f"{target}_err{end}", nothing).abs() for end in ("_lo", "_hi", ""))
    rows.forbid(
        np.fmax(np.fmax(low, high), both) > MAX_ENERGY,
        lambda _: f"the {target} error is over the limit of {MAX_ENERGY:g} MeV",
    )
    table[target] = values
    table[f"{target}_err_lo"] = low.fillna(both).fillna(high)
    table[f"{target}_err_hi"] = high.fillna(both).fillna(low)
    table[column] = kinds.where(kinds != "", "measured").where(values > 0, "none")
