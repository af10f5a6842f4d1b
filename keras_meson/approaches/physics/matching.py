"""Matching the ranks of each tower to its levels, allowing unseen levels and extra states. In GeV.

A matching keeps the order of masses. Its weight is the product, over ranks, of the odds that the level is
seen times the density of the state's mass there, or of the rate of extra states.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from keras_meson.states.levels import RARE_EXTRAS
from keras_meson.training.likelihood import student_cdf, student_pdf

N_RANKS = 16
_EXTRA_SPAN = 0.3  # How far beyond the heaviest known state an extra one is looked for.
_PASSED_OVER = 0.3
_LEAST_GAP = 0.001


@dataclass(frozen=True)
class Ladders:
    """Levels [towers, slots] with odds 0 in an empty slot, and extra states per GeV above `onset`."""

    loc: np.ndarray
    scale: np.ndarray
    odds: np.ndarray
    extra_rate: np.ndarray
    onset: np.ndarray


@dataclass(frozen=True)
class Known:
    """The mass and its error at each rank [towers, ranks]; NaN where the training data have none."""

    mass: np.ndarray
    error: np.ndarray

    @property
    def n_ranks(self) -> np.ndarray:
        return np.max(np.isfinite(self.mass) * np.arange(1, N_RANKS + 1), axis=1)

    def neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """The nearest known masses under and over each rank."""
        padded = np.pad(self.mass, ((0, 0), (1, 1)), constant_values=(0, 1e3))
        low = np.fmax.accumulate(padded, axis=1)[:, :-2]
        high = np.fmin.accumulate(padded[:, ::-1], axis=1)[:, ::-1][:, 2:]
        return low, np.maximum(high, low + _LEAST_GAP)


def _extra_span(
    ladders: Ladders, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where between its neighbours an extra state would lie, and the expected number of them there."""
    onset = ladders.onset[:, None]
    start = np.where(
        high > onset, np.maximum(low, onset), np.maximum(low, np.maximum(high - _EXTRA_SPAN, high / 2))
    )
    end = np.where(high < 1e2, high, start + _EXTRA_SPAN)
    return start, end, ladders.extra_rate[:, None] * (end - start) * np.where(high > onset, 1, RARE_EXTRAS)


def posterior(ladders: Ladders, known: Known, n_ranks: np.ndarray) -> np.ndarray:
    """The probability [towers, ranks, slots] that each of the first `n_ranks` is each level."""
    order = np.argsort(ladders.loc, axis=1, kind="stable")
    loc, scale, odds = (
        np.take_along_axis(x, order, 1)[:, None] for x in (ladders.loc, ladders.scale, ladders.odds)
    )
    depth = max(1, n_ranks.max())
    low, high = known.neighbours()
    seen = np.isfinite(known.mass)
    rate = ladders.extra_rate[:, None] * np.where(known.mass > ladders.onset[:, None], 1, RARE_EXTRAS)
    extra = np.where(seen, rate, _extra_span(ladders, low, high)[2])
    mass, error, low, high = (x[:, :depth, None] for x in (known.mass, known.error, low, high))
    spread = np.hypot(scale, error)
    between = student_cdf((high - loc) / scale) - student_cdf((low - loc) / scale)
    level = odds * np.where(seen[:, :depth, None], student_pdf((mass - loc) / spread) / spread, between)
    active = np.arange(depth) < n_ranks[:, None]
    level, extra = level * active[..., None], np.where(active, extra[:, :depth], 1.0)[..., None]

    # Forward and backward sums over the last level used so far; column 0 is "none yet".
    forward = np.zeros((len(order), order.shape[1] + 1))
    forward[:, 0] = 1
    entering = np.zeros_like(level)
    for rank in range(depth):
        entering[:, rank] = level[:, rank] * np.cumsum(forward, axis=1)[:, :-1]
        forward *= extra[:, rank]
        forward[:, 1:] += entering[:, rank]
    backward = np.ones_like(forward)
    result = np.zeros((len(order), N_RANKS, order.shape[1]))
    for rank in reversed(range(depth)):
        result[:, rank] = entering[:, rank] * backward[:, 1:] / forward.sum(axis=1, keepdims=True)
        later = np.cumsum((level[:, rank] * backward[:, 1:])[:, ::-1], axis=1)[:, ::-1]
        backward *= extra[:, rank]
        backward[:, :-1] += later
    return np.take_along_axis(result, np.argsort(order, axis=1)[:, None], 2)


def _median_and_reach(
    ladders: Ladders, known: Known, weights: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For the `asked` ranks: the median of the mass, and how far around it 68% of the probability lies."""
    tower = np.nonzero(asked)[0]
    bounds = known.neighbours()
    low, high = (bound[asked][:, None] for bound in bounds)
    start, end, _ = (x[asked] for x in _extra_span(ladders, *bounds))
    likeliest = np.argsort(-weights[asked], axis=1)[:, :4]
    extra = np.maximum(0, 1 - weights[asked].sum(axis=1))
    loc, scale, weight = (
        np.take_along_axis(x, likeliest, 1)
        for x in (ladders.loc[tower], ladders.scale[tower], weights[asked])
    )
    under, over = (student_cdf((bound - loc) / scale) for bound in (low, high))

    def cdf(mass: np.ndarray) -> np.ndarray:
        levels = ((student_cdf((mass[:, None] - loc) / scale) - under) / (over - under + 1e-300)).clip(0, 1)
        return ((weight * levels).sum(1) + extra * ((mass - start) / (end - start)).clip(0, 1)) / (
            weight.sum(1) + extra
        )

    def solve(
        rising: Callable[[np.ndarray], np.ndarray], target: float, left: np.ndarray, right: np.ndarray
    ) -> np.ndarray:
        for _ in range(20):
            middle = (left + right) / 2
            short = rising(middle) < target
            left, right = np.where(short, middle, left), np.where(short, right, middle)
        return (left + right) / 2

    median = solve(cdf, 0.5, low[:, 0], np.minimum(high[:, 0], low[:, 0] + 40))
    return median, solve(lambda x: cdf(median + x) - cdf(median - x), 0.68, 0 * median, 0 * median + 2)


def rank_tables(ladders: Ladders, known: Known) -> dict[str, np.ndarray]:
    """For each rank: its `mass`, which rises with the rank, `reach`, `slot` and `confidence` in that."""
    n_ranks, ranks = known.n_ranks, np.arange(N_RANKS)
    following = (ranks == n_ranks[:, None])[..., None]
    one_more = posterior(ladders, known, np.minimum(n_ranks + 1, N_RANKS))
    # Within a series, levels are found from the bottom up far more reliably than independent odds imply.
    series = one_more.reshape(*one_more.shape[:2], -1, 2)
    favoured = series * _PASSED_OVER ** np.arange(series.shape[2])[:, None]
    share = series.sum(axis=2, keepdims=True) / (favoured.sum(axis=2, keepdims=True) + 1e-300)
    one_more = (favoured * share).reshape(one_more.shape)
    weights = np.where(following, one_more, posterior(ladders, known, n_ranks))
    asked = ranks <= n_ranks[:, None]
    mass, reach = np.zeros((2, *asked.shape))
    mass[asked], reach[asked] = _median_and_reach(ladders, known, weights, asked)
    slot = np.where(weights.sum(axis=2) > 0.5, weights.argmax(axis=2), -1)
    confidence = weights.max(axis=2)

    # Further ranks take the following levels in turn; any of them may yet be skipped.
    towers, used = np.arange(len(mass)), np.zeros_like(ladders.odds, bool)
    for rank in ranks:
        if rank:
            free = np.where(
                (ladders.odds > 0) & ~used & (ladders.loc > mass[:, rank - 1, None]), ladders.loc, np.inf
            )
            own, new = free.argmin(axis=1), ~asked[:, rank]
            exists = np.isfinite(free[towers, own])
            step = np.where(exists, free[towers, own] - mass[:, rank - 1], 0.2)
            grown = np.sqrt(np.maximum(reach[:, rank - 1], ladders.scale[towers, own]) ** 2 + (step / 3) ** 2)
            mass[new, rank], reach[new, rank] = (mass[:, rank - 1] + step)[new], grown[new]
            slot[new, rank], confidence[new, rank] = np.where(exists, own, -1)[new], 0.5
            mass[:, rank] = np.maximum(mass[:, rank], mass[:, rank - 1] + _LEAST_GAP)
        used[towers, slot[:, rank]] |= slot[:, rank] >= 0
    return {"mass": mass, "reach": np.maximum(reach, _LEAST_GAP), "slot": slot, "confidence": confidence}
