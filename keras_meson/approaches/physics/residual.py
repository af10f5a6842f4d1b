"""What the quark model misses, as a Gaussian process over levels.

Levels share an error if they share a multiplet, a flavour, or their quantum numbers in a kindred flavour.
The constants' own uncertainty enters through the derivatives of the masses.
"""

import numpy as np
import pandas as pd
from scipy.linalg import cho_factor, cho_solve

from keras_meson.training.likelihood import DF

# Each kind of shared error: the columns that two levels must agree in, and its first share of the variance.
_SHARED = (
    (["flavour", "n", "orbital"], 0.2),
    (["flavour", "n", "orbital", "isospin", "doublet"], 0.1),
    (["flavour", "orbital"], 0.1),
    (["group", "n", "orbital"], 0.2),
    (["group", "n", "orbital", "doublet"], 0.1),
    (["group", "n", "orbital", "spin", "c", "primed"], 0.1),
)
_OWN_SHARE = 0.3
_PRIOR_COUNT = 2.0
_ROUNDS = 12


def sharing_keys(levels: pd.DataFrame) -> np.ndarray:
    """A number [kinds, levels] that levels with a common error of that kind have in common."""
    upper = (levels["primed"] > 0) | (levels["spin"] > levels["orbital"])
    keyed = levels.assign(doublet=upper | (levels["orbital"] == 0))  # Heavy-quark spin partners.
    keys = np.array([keyed.groupby(columns, observed=True).ngroup() for columns, _ in _SHARED])
    return np.where((levels["is_pair"] > 0) & (levels["gluon"] == 0), keys, -1 - np.arange(len(levels)))


def correct_levels(
    scale: np.ndarray,
    slopes: np.ndarray,
    keys: np.ndarray,
    regimes: np.ndarray,
    matched: np.ndarray,
    residual: np.ndarray,
    error: np.ndarray,
    weight: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each level's correction and its remaining scatter.

    `residual` belongs to the levels `matched`, and is taken from the masses at the priors' centres, along
    `slopes`. The shares of the variance are learned for each of the `regimes`.
    """
    starts = np.array([share for _, share in _SHARED] + [_OWN_SHARE])[:, None]
    shares = np.tile(starts, regimes.max() + 1)
    same = keys[:, :, None] == keys[:, None, matched]
    among = np.concatenate([same[:, matched], np.eye(len(matched), dtype=bool)[None]])
    own, inflation = regimes[matched], 1 / weight
    constants = slopes[matched] @ slopes[matched].T
    for _ in range(_ROUNDS):
        amplitude = np.sqrt(shares[:, own]) * scale[matched]
        parts = among * amplitude[:, :, None] * amplitude[:, None]
        parts[-1] *= inflation
        inverse = cho_solve(cho_factor(parts.sum(0) + constants + np.diag(error**2)), np.eye(len(matched)))
        alpha = inverse @ residual
        found, expected = alpha * (parts @ alpha), (parts * inverse).sum(axis=2)
        members = np.eye(shares.shape[1])[own]
        shares = (
            shares
            * ((found @ members).clip(0) + _PRIOR_COUNT * starts / shares)
            / ((expected @ members).clip(0) + _PRIOR_COUNT)
        )
        # A state far from its leave-one-out prediction keeps that to itself, as under Student's t.
        inflation = np.sqrt(
            inflation * (DF + alpha**2 / inverse.diagonal() * inflation**0.5) / (DF + 1) / weight
        )
    every = np.sqrt(shares[:, regimes]) * scale
    cross = slopes @ slopes[matched].T
    for kind in range(len(keys)):
        cross += same[kind] * np.outer(every[kind], amplitude[kind])
    variance = (every**2).sum(0) + (slopes**2).sum(1) - ((cross @ inverse) * cross).sum(1)
    return cross @ alpha, np.sqrt(np.maximum(variance, every[-1] ** 2))
