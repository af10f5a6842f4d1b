"""Fitting the quark model: its constants and the matching of states to levels, in turns. In GeV."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from keras_meson.approaches.physics.levels import THRESHOLD_REACH, Levels, Spectrum
from keras_meson.approaches.physics.matching import N_RANKS, Known, Ladders, posterior, rank_tables
from keras_meson.approaches.physics.residual import correct_levels, sharing_keys
from keras_meson.approaches.physics.visibility import extra_rates, seen_odds
from keras_meson.errors import InputError
from keras_meson.models.physics.quark_model import TERMS, QuarkModel
from keras_meson.states.grid import grid
from keras_meson.states.levels import N_SLOTS
from keras_meson.states.rows import per_state
from keras_meson.training.fisher import FisherScoring, stack_rows, steady_rate
from keras_meson.training.job import Arrays, Job
from keras_meson.training.likelihood import observations
from keras_meson.training.loop import Trainer
from keras_meson.validation.scores import has_value

_ROUNDS = 8
_NO_LEVEL = 1e3


@dataclass(frozen=True)
class Sample:
    """The training families, one for each rank that they fill. `tower` is a number of the grid."""

    tower: np.ndarray
    rank: np.ndarray
    mass: np.ndarray
    error: np.ndarray
    kind: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Sample":
        rows = table[has_value(table, "mass") & (table["h"] < N_RANKS).fillna(False)]
        if rows.empty:
            raise InputError(f"too few states with a mass and an h under {N_RANKS} are left to train on")
        rows = rows.assign(
            tower=per_state(rows, lambda state: grid().numbers[state.completions()[0].tower]),
            error=rows[["mass_err_lo", "mass_err_hi"]].mean(axis=1).fillna(0),
        )
        own = (
            rows.groupby(["tower", "h"])
            .agg({"mass": "mean", "error": "mean", "mass_kind": "first"})
            .reset_index()
        )
        numbers = (own["tower"].to_numpy(int), own["h"].to_numpy(int))
        return cls(
            *numbers,
            own["mass"].to_numpy() / 1000,
            own["error"].to_numpy() / 1000,
            own["mass_kind"].to_numpy(str),
        )

    def known(self, towers: np.ndarray) -> Known:
        mass, error = np.full((2, len(towers), N_RANKS), np.nan)
        place = np.searchsorted(towers, self.tower), self.rank
        mass[place], error[place] = self.mass, np.where(self.kind == "range", self.error / 3**0.5, self.error)
        return Known(mass, error)


def _ladders(levels: Levels, loc: np.ndarray, scale: np.ndarray, known: Known) -> tuple[Ladders, np.ndarray]:
    """The levels with their visibility and the rate of extra states, and the matching for those."""
    slots, n_pairs = levels.place[1], len(levels.pairs)
    odds = np.where(np.arange(len(loc)) < n_pairs, 2.0 * 0.6**slots, 2.0 * 0.3**slots)
    masses = levels.on_grid(loc, _NO_LEVEL)
    heavy = (levels.first["group"] == "heavy").to_numpy()
    onset = np.where(heavy, levels.first["open_flavour"] - THRESHOLD_REACH, masses.min(axis=1))
    seen, counts = np.isfinite(known.mass), np.zeros(len(masses))
    filled = np.flatnonzero(seen.any(axis=1))
    own = Known(known.mass[filled], known.error[filled])
    weights = np.zeros((*seen.shape, N_SLOTS))
    for again in (True, True, False):
        rates = extra_rates(counts, levels.flavours, levels.first["spin"].to_numpy())
        parts = (masses, levels.on_grid(scale, 1.0), levels.on_grid(odds), rates, onset)
        weights[filled] = posterior(Ladders(*(part[filled] for part in parts)), own, own.n_ranks)
        if again:
            counts[filled] = (seen[filled] * (1 - weights[filled].sum(axis=2))).sum(axis=1).clip(0)
            odds[:n_pairs] = seen_odds(levels.visibility, weights.sum(axis=1)[levels.place][:n_pairs])
    return Ladders(*parts), weights


def _matched(levels: Levels, sample: Sample, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each family's likeliest level, as a row of `levels`, and its probability."""
    tower = np.searchsorted(levels.towers, sample.tower)
    own = weights[tower, sample.rank]
    return levels.on_grid(np.arange(len(levels.table)))[tower, own.argmax(axis=1)].astype(int), own.max(
        axis=1
    )


def _training_rows(levels: Levels, sample: Sample, pulls: np.ndarray, first: bool) -> Arrays:
    spectrum = Spectrum.solve(levels, pulls)
    loc = spectrum.terms.sum(axis=1)
    if first:  # The starting constants are too rough to match by mass, so rank h takes the h-th level.
        order = np.argsort(np.argsort(levels.on_grid(loc, _NO_LEVEL), axis=1), axis=1)[:, None]
        ranks = np.arange(N_RANKS)[:, None]
        weights = (order == ranks) * (levels.on_grid(loc) > 0)[:, None] * 0.3**ranks
    else:
        weights = _ladders(levels, loc, spectrum.scale, sample.known(levels.towers))[1]
    matched, weight = _matched(levels, sample, weights)
    return spectrum.rows(matched) | observations(sample.mass, sample.error, sample.kind, weight)


def fit_constants(
    levels: Levels, samples: Sequence[Sample], n_steps: int, seed: int, trainer: Trainer
) -> np.ndarray:
    """The quark model's constants for each sample, as [samples, size]."""

    def rematch(state: Arrays, done: int, losses: object = None) -> Arrays:
        if done == n_steps:
            return state
        members = [
            _training_rows(levels, s, pulls, not done)
            for s, pulls in zip(samples, state["pulls"], strict=True)
        ]
        return stack_rows(members) | {"pulls": state["pulls"]}

    job = Job(
        name="quark model",
        step=FisherScoring(QuarkModel),
        state=rematch({"pulls": np.zeros((len(samples), len(QuarkModel.priors)), np.float32)}, 0),
        data={},
        draw=partial(steady_rate, len(samples)),
        n_steps=n_steps,
        chunk=-(-n_steps // _ROUNDS),
        seed=seed,
        after_chunk=rematch,
        xla=False,
    )
    return trainer.run(job).state["pulls"]


def mass_tables(levels: Levels, sample: Sample, pulls: np.ndarray) -> Arrays:
    """The fitted model frozen into tables for `levels.towers`, in MeV."""
    spectrum, known = Spectrum.solve(levels, pulls), sample.known(levels.towers)
    formula, scale, n_pairs = spectrum.terms.sum(axis=1), spectrum.scale.copy(), len(levels.pairs)
    matched, weight = _matched(levels, sample, _ladders(levels, formula, scale, known)[1])
    loc = formula.copy()
    if (usable := (matched < n_pairs) & (weight > 0.3)).any():
        slopes = spectrum.slopes()
        centre = formula[:n_pairs] - slopes @ pulls
        own = matched[usable]
        regimes = levels.pairs["group"].cat.codes.to_numpy(int) * 2 + (spectrum.is_open[:n_pairs] > 0.5)
        error = known.error[np.searchsorted(levels.towers, sample.tower), sample.rank][usable]
        data = (own, sample.mass[usable] - centre[own], error, weight[usable])
        correction, scale[:n_pairs] = correct_levels(
            scale[:n_pairs], slopes, sharing_keys(levels.pairs), regimes, *data
        )
        loc[:n_pairs] = np.maximum(centre + correction, 0.1)
    ladders, weights = _ladders(levels, loc, scale, known)
    ranks = rank_tables(ladders, known)
    weights = weights * np.isfinite(known.mass)[..., None]
    lighter = np.max(
        (known.mass[:, :, None] < ladders.loc[:, None]) * np.arange(1, N_RANKS + 1)[:, None], axis=1
    )
    return {
        "rank_mass": 1000 * ranks["mass"],
        "rank_spread": ranks["reach"] / ranks["mass"],
        "rank_slot": ranks["slot"],
        "rank_confidence": ranks["confidence"],
        "level_mass": 1000 * levels.on_grid(loc),
        "level_spread": levels.on_grid(scale / loc, 1.0),
        "level_log_odds": np.log(ladders.odds + 1e-13),
        "level_occupancy": weights.sum(axis=1),
        "level_rank": np.where(weights.sum(axis=1) > 0.5, weights.argmax(axis=1), lighter),
        "level_terms": 1000
        * levels.on_grid(np.column_stack([spectrum.terms[:, 1 : len(TERMS)], loc - formula])),
        "extra": np.column_stack([ladders.extra_rate / 1000, 1000 * ladders.onset]),
    }
