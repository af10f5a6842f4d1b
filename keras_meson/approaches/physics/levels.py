"""The levels of many towers, and their masses for one set of constants. In GeV."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from keras import ops
from scipy.special import expit

from keras_meson.approaches.physics.visibility import visibility_features
from keras_meson.models.flat import Tensor, Tensors
from keras_meson.models.physics.level_rows import layer_rows, level_table, pair_flavours
from keras_meson.models.physics.quark_model import SPREADS, QuarkModel
from keras_meson.models.physics.salpeter import wave_functions
from keras_meson.states.grid import grid
from keras_meson.states.levels import N_SLOTS
from keras_meson.training.chunk import compiled
from keras_meson.training.fisher import jacobian
from keras_meson.training.job import Arrays

THRESHOLD_REACH = 0.05  # Coupled channels start to move a level about this far under their threshold.
_OPEN = list(SPREADS).index("scatter_open")


class Levels:
    """The levels of some towers of the grid, the q q~ towers first and all of them."""

    def __init__(self, towers: np.ndarray) -> None:
        table = level_table()
        self.towers = np.union1d(table["tower"][table["group"] != "four_quark"], towers)
        self.table = table[table["tower"].isin(self.towers)]
        self.place = np.searchsorted(self.towers, self.table["tower"]), self.table.index.to_numpy() % N_SLOTS
        self.rows = layer_rows(self.table)
        self.orbit = tuple(
            self.table[name].to_numpy() - (name == "n") for name in ("flavour", "orbital", "n")
        )
        self.pairs = self.table[self.table["group"] != "four_quark"]
        self.visibility = visibility_features(self.pairs)
        self.heavy = (self.table["group"] == "heavy").to_numpy()
        self.open_flavour = self.table["open_flavour"].to_numpy()
        self.first = self.table.groupby("tower").first()
        self.flavours = pd.factorize(
            pd.Series([(s.flavour, s.isospin) for s in map(grid().towers.__getitem__, self.towers)])
        )[0]

    def on_grid(self, values: np.ndarray, empty: float = 0.0) -> np.ndarray:
        """Values for each level as [towers, slots, ...]."""
        result = np.full((len(self.towers), N_SLOTS, *values.shape[1:]), empty)
        result[self.place] = values
        return result


@cache
def _compiled() -> tuple[Callable[..., Any], Callable[..., Any]]:
    def outputs(pulls: Tensor, rows: Tensors) -> Tensors:
        return QuarkModel.distribution(pulls[None], rows)

    return compiled(outputs, xla=False), compiled(partial(jacobian, QuarkModel, output="loc"), xla=False)


@dataclass(frozen=True)
class Spectrum:
    """The levels for one set of constants. `rows` are the layer's inputs for the q q~ towers."""

    levels: Levels
    pulls: np.ndarray
    waves: Arrays
    terms: np.ndarray
    scale: np.ndarray
    is_open: np.ndarray

    @classmethod
    def solve(cls, levels: Levels, pulls: np.ndarray) -> "Spectrum":
        spectrum = cls(
            levels,
            pulls,
            wave_functions(pulls, pair_flavours()),
            np.empty(0),
            np.empty(0),
            np.zeros(len(levels.table)),
        )
        n_pairs = len(levels.pairs)
        # Four-quark levels use no wave function, so one mesh point stands in for theirs.
        parts = [spectrum.rows(slice(n_pairs)), spectrum.rows(slice(n_pairs, None), n_points=1)]
        outputs = [_compiled()[0](pulls, rows) for rows in parts]
        terms, log_scale = (
            np.concatenate([out[name] for out in outputs]).astype(float) for name in ("terms", "log_scale")
        )
        is_open = levels.heavy * expit((terms.sum(1) - levels.open_flavour) / THRESHOLD_REACH)
        factor = float(QuarkModel.constants(ops.convert_to_tensor(pulls[None]))["scatter_open"][0, 0])
        return replace(spectrum, terms=terms, scale=np.exp(log_scale + factor * is_open), is_open=is_open)

    def rows(self, which: np.ndarray | slice, n_points: int | None = None) -> Arrays:
        rows = {name: values[which].copy() for name, values in self.levels.rows.items()}
        rows["spreads"][:, _OPEN] = self.is_open[which]
        orbit = tuple(index[which] for index in self.levels.orbit)
        return rows | {name: values[..., :n_points][orbit] for name, values in self.waves.items()}

    def slopes(self) -> np.ndarray:
        """The derivative of each q q~ tower's levels by each constant."""
        return _compiled()[1](self.pulls, self.rows(slice(len(self.levels.pairs)))).numpy().astype(float)
