"""A table as people read it: each value in one cell with its errors, and I^G(J^PC) in one column."""

import re
from typing import Any

import pandas as pd

from keras_meson.report import rounding
from keras_meson.report.latex import escape, formula
from keras_meson.states.columns import PREDICTED

_PARTICLE_COLUMNS = {"name", "quarks", "matches", "family", "state", "known", "nearest"}
_QUANTUM = ["I", "G", "J", "P", "C"]


def _math(text: str, latex: bool) -> str:
    return f"${text}$" if latex and text else text


def _quantum_numbers(values: tuple[Any, ...], latex: bool) -> str:
    isospin, g, spin, p, c = (
        "" if pd.isna(x) else f"{x:g}" if isinstance(x, float) else str(x) for x in values
    )
    g, p, c = ({"1": "+", "-1": "-"}.get(sign, sign) for sign in (g, p, c))
    isospin = {"0.5": "1/2", "1.5": "3/2"}.get(isospin, isospin)
    return f"${isospin}^{{{g}}}({spin}^{{{p}{c}}})$" if latex else f"{isospin}{g}({spin}{p}{c})"


def _measurement(value: float, low: float, high: float, kind: str, latex: bool) -> str:
    if pd.isna(value):
        return ""
    if kind == "upper_limit":
        return _math("< " + rounding.number(value, latex=latex), latex)
    if kind == "range" and low + high > 0:
        return _math(rounding.span(value - low, value + high, latex=latex), latex)
    return _math(rounding.with_errors(value, low, high, latex=latex), latex)


def _plain(column: str, value: Any, latex: bool) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return _math(rounding.number(value, digits=3 if abs(value) < 100 else 5, latex=latex), latex)
    if not latex:
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))
    return (column in _PARTICLE_COLUMNS and formula(str(value))) or escape(str(value))


def _predictions(table: pd.DataFrame, stem: str, latex: bool) -> dict[str, list[str]]:
    rows = table[[f"{stem}_{part}" for part in PREDICTED]].to_numpy(float)
    inner = [rounding.estimate(x, low, high, latex=latex) for x, low, high in rows[:, :3]]
    outer = [rounding.span(low, high, latex=latex) if high > 0 else "" for low, high in rows[:, 3:]]
    return {
        f"predicted {stem}": [_math(cell, latex) for cell in inner],
        f"{stem} 95%": [_math(cell, latex) for cell in outer],
    }


def readable(table: pd.DataFrame, *, latex: bool = False) -> dict[str, list[str]]:
    """The cells of `table` as text, by heading. Columns with nothing in them are left out."""
    cells: dict[str, list[str]] = {}
    used: set[str] = set()
    for column in map(str, table.columns):
        stem = column.removesuffix("_pred")
        predicted = [f"{stem}_{part}" for part in PREDICTED]
        if column in used:
            continue
        if column in _QUANTUM and {"I", "J", "P"} <= set(table.columns):
            rows = table.reindex(columns=_QUANTUM).itertuples(index=False)
            cells["IG(JPC)"] = [_quantum_numbers(row, latex) for row in rows]
            used.update(_QUANTUM, ["jpc"])
        elif column in predicted and set(predicted) <= set(table.columns):
            cells |= _predictions(table, stem, latex)
            used.update(predicted)
        elif f"{column}_err_lo" in table or f"{column}_kind" in table:
            parts = [column, f"{column}_err_lo", f"{column}_err_hi", f"{column}_kind"]
            rows = table.reindex(columns=parts).itertuples(index=False)
            cells[column] = [_measurement(x, low, high, kind, latex) for x, low, high, kind in rows]
            used.update(parts)
        else:
            cells[column] = [_plain(column, value, latex) for value in table[column]]
    if "note" in cells:
        cells["note"] = cells.pop("note")
    kept = {heading: column for heading, column in cells.items() if any(column) or table.empty}
    if not latex:
        return kept
    return {"$I^G(J^{PC})$" if key == "IG(JPC)" else escape(key): column for key, column in kept.items()}
