from itertools import combinations

import numpy as np
import pytest


def test_the_mesh_gives_the_known_salpeter_energies(trainer):
    """For H = 2|p| + r, the S-wave energies are 2.2322 and 3.3300 times sqrt(2)."""
    from keras_meson.models.physics.salpeter import _mesh

    x, p_square, basis = _mesh()
    hamiltonian = (basis[0] * 2 * np.sqrt(p_square[0]) / 0.25) @ basis[0].T + np.diag(0.25 * x)
    assert np.linalg.eigvalsh(hamiltonian)[:2] == pytest.approx(2**0.5 * np.array([2.2322, 3.3300]), rel=2e-3)


def test_the_matching_sums_over_all_ordered_assignments(trainer):
    from scipy.stats import t

    from keras_meson.approaches.physics.matching import N_RANKS, Known, Ladders, posterior

    loc, odds, masses = np.array([1.5, 1.0, 1.25, 2.0]), np.array([0.5, 3, 1, 2]), [1.05, 1.3, 1.9]
    mass = np.pad(masses, (0, N_RANKS - 3), constant_values=np.nan)[None]
    ladders = Ladders(loc[None], np.full((1, 4), 0.1), odds[None], np.array([0.3]), np.array([0.0]))
    expected, total = np.zeros((3, 4)), 0
    for size in range(4):
        for ranks in combinations(range(3), size):
            for levels in combinations(np.argsort(loc), size):
                pairs = list(zip(ranks, levels, strict=True))
                weight = 0.3 ** (3 - size) * np.prod(
                    [odds[k] * t.pdf(masses[r], 4, loc[k], 0.1) for r, k in pairs]
                )
                total += weight
                for pair in pairs:
                    expected[pair] += weight
    assert posterior(ladders, Known(mass, 0 * mass), np.array([3]))[0, :3] == pytest.approx(expected / total)


def test_a_held_out_familys_values_never_reach_its_prediction(trainer):
    from keras_meson.approaches.physics import Recipe
    from keras_meson.states.towers import catalog_states
    from keras_meson.workflows.estimate import with_predictions
    from keras_meson.workflows.train import train_models

    table = catalog_states()
    held = table["family"].isin(["chi_b1(2P)", "D_s2*(2573)"])
    (model,) = train_models("physics", Recipe(), [table[~held]], 0, trainer, calibrated=False)
    true = with_predictions(model, table[held])
    assert (true["mass_pred"] - true["mass"]).abs().max() < 25
    assert with_predictions(model, table[held].assign(width=1e-3))["width_pred"].equals(true["width_pred"])
    assert with_predictions(model, table[held].assign(mass=9000.0))["mass_pred"].equals(true["mass_pred"])
