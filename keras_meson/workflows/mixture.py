"""Quantiles of mixtures of Student's t distributions."""

import math
from functools import lru_cache

import numpy as np

# The probabilities below pred, lo68, hi68, lo95 and hi95.
PROBABILITIES = np.array([0.5, 0.16, 0.84, 0.025, 0.975])
_REACH, _POINTS = 16.0, 8001


@lru_cache(maxsize=8)
def _cdf_table(df: float) -> np.ndarray:
    """Integrated here, because importing SciPy would take a fifth of a whole query's time."""
    step = 2 * _REACH / (_POINTS - 1)
    middles = (np.arange(_POINTS // 2) + 0.5) * step
    half = np.cumsum(student_density(np.sinh(middles), df) * np.cosh(middles) * step).clip(max=0.5)
    return 0.5 + np.concatenate([-half[::-1], [0], half])


def student_cdf(z: np.ndarray, df: float) -> np.ndarray:
    """Interpolated, and good to 1e-5."""
    table = _cdf_table(df)
    place = np.clip((np.arcsinh(z) / _REACH + 1) * (_POINTS - 1) / 2, 0, _POINTS - 1.001)
    below = place.astype(np.intp)
    return table[below] + (place - below) * (table[below + 1] - table[below])


def student_density(z: np.ndarray, df: float) -> np.ndarray:
    norm = math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(df * math.pi)
    return norm * (1 + z * z / df) ** (-(df + 1) / 2)


def student_quantile(probability: np.ndarray, df: float) -> np.ndarray:
    return np.sinh(np.interp(probability, _cdf_table(df), np.linspace(-_REACH, _REACH, _POINTS)))


def mixture_quantiles(
    row: np.ndarray, weight: np.ndarray, loc: np.ndarray, scale: np.ndarray, df: float
) -> np.ndarray:
    """The five quantiles [rows, 5] of each row's mixture. `row` is sorted, and a row's weights sum to 1."""
    first = np.diff(row, prepend=-1) > 0
    starts, group = np.flatnonzero(first), np.cumsum(first) - 1
    loc, scale, weight = loc[:, None], scale[:, None], weight[:, None]
    own = loc + scale * student_quantile(PROBABILITIES, df)
    low, high = np.minimum.reduceat(own, starts), np.maximum.reduceat(own, starts)
    for _ in range(20):
        middle = (low + high) / 2
        below = (
            np.add.reduceat(weight * student_cdf((middle[group] - loc) / scale, df), starts) < PROBABILITIES
        )
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return (low + high) / 2
