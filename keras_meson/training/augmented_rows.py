"""Synthetic copies of a table's rows, each mass and width moved by a share of its own error."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from keras_meson.states.columns import TARGETS
from keras_meson.states.encodings import ENCODINGS
from keras_meson.states.rows import per_state

_ENCODING = ENCODINGS["A1:hgc"]
CONDITIONS = (*_ENCODING.columns, "is_width", "is_range")
# How much of the way down to its least possible value a mass or width may go.
_REACH = 0.99
# (rows, target) -> each row's deviation, in units of its error
Deviations = Callable[[pd.DataFrame, str], np.ndarray]


def varies(table: pd.DataFrame, target: str) -> np.ndarray:
    """The rows whose `target` has an experimental range. A limit has none."""
    error = table[f"{target}_err_lo"] + table[f"{target}_err_hi"]
    return (table[f"{target}_kind"].isin(["measured", "range"]) & (error > 0)).to_numpy()


def has_ranges(table: pd.DataFrame) -> bool:
    return any(varies(table, target).any() for target in TARGETS)


def conditions(table: pd.DataFrame, target: str) -> np.ndarray:
    """What the generator is told of each row: `CONDITIONS`, each x squeezed to x / (1 + |x|)."""
    flags = [np.full(len(table), target == "width"), table[f"{target}_kind"] == "range"]
    raw = np.column_stack([_ENCODING.table_inputs(table, "mass")["features"], *flags]).astype(np.float32)
    return raw / (1 + np.abs(raw))


def within_one_sigma(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Standard normal draws between -1 and 1."""
    return ndtri(rng.uniform(ndtr(-1), ndtr(1), shape)).astype(np.float32)


@dataclass(frozen=True)
class Examples:
    """What a generator learns from: one `condition` for each mass and width that has a range."""

    condition: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Examples":
        parts = [
            conditions(table[rows], target) for target in TARGETS if (rows := varies(table, target)).any()
        ]
        return cls(np.concatenate(parts))

    def draw(self, rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
        """Artanh of real deviations: flat across a quoted range, Gaussian within a measurement's error."""
        flat = rng.uniform(-1, 1, rows.shape).astype(np.float32)
        real = np.where(self.condition[rows, -1] > 0, flat, within_one_sigma(rng, rows.shape))
        return np.arctanh(real.clip(-0.9999, 0.9999))


def _move(rows: pd.DataFrame, target: str, deviations: Deviations) -> None:
    if not (chosen := varies(rows, target)).any():
        return
    part, columns = rows[chosen], [target, f"{target}_err_lo", f"{target}_err_hi"]
    value, low, high = part[columns].to_numpy(float).T
    least = per_state(part, lambda state: state.flavour.least_mass) if target == "mass" else 0
    room = _REACH * (value - least)
    deviation = deviations(part, target).astype(float)
    shift = deviation * np.where(deviation < 0, np.minimum(low, room), high)
    shift = np.where(shift < -room, -shift, shift)  # Only an unbounded Gaussian can get here.
    # The errors move too, so that each row still spans the experimental range.
    rows.loc[chosen, columns] = np.column_stack(
        [value + shift, (low + shift).clip(0), (high - shift).clip(0)]
    )


def with_copies(table: pd.DataFrame, n_copies: int, deviations: Deviations) -> pd.DataFrame:
    """A checked table, then `n_copies` synthetic rows for each of its rows, those of one row together."""
    copies = table.iloc[np.repeat(np.arange(len(table)), n_copies)].reset_index(drop=True).assign(synthetic=1)
    for target in TARGETS:
        _move(copies, target, deviations)
    return pd.concat([table, copies], ignore_index=True)
