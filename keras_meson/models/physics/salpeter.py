"""Wave functions of the spinless Salpeter equation, on a Lagrange-Laguerre mesh. Lengths are in 1/GeV."""

from functools import cache

import numpy as np
from keras import ops
from scipy.special import roots_laguerre

from keras_meson.models.physics.quark_model import QuarkModel, potential, quark_masses
from keras_meson.states.levels import N_RADIAL
from keras_meson.states.state import MAX_SPIN

N_POINTS = 28
N_ORBITALS = MAX_SPIN + 2


@cache
def _mesh() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points, and for each L the eigenvalues and eigenvectors of p^2 (Baye, Phys. Rep. 565, 1)."""
    x = roots_laguerre(N_POINTS)[0]
    signs = (-1.0) ** np.add.outer(range(N_POINTS), range(N_POINTS))
    gaps = np.subtract.outer(x, x) + np.eye(N_POINTS)
    p_square = signs * np.add.outer(x, x) / (np.sqrt(np.outer(x, x)) * gaps**2)
    np.fill_diagonal(p_square, (4 + (4 * N_POINTS + 2) * x - x * x) / (12 * x * x))
    values, vectors = np.linalg.eigh([p_square + np.diag(L * (L + 1) / x**2) for L in range(N_ORBITALS)])
    return x, values, vectors


def wave_functions(pulls: np.ndarray, flavours: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The mesh and the densities on it, each [flavours, L, n, points].

    A level's energy is stationary in its wave function, so gradients may treat these as fixed.
    """
    c = QuarkModel.constants(ops.convert_to_tensor(pulls[None]))
    m1, m2 = (ops.convert_to_numpy(m).astype(float) for m in quark_masses(c, flavours))
    x, p_square, basis = _mesh()
    step = 0.45 * (2 * m1 * m2 / (m1 + m2) / 0.3) ** (
        -1 / 3
    )  # Sizes in a linear potential go as mass^(-1/3).
    r, p_square = step * x, p_square / step[:, None] ** 2
    energy = np.sqrt(p_square + m1[:, None] ** 2) + np.sqrt(p_square + m2[:, None] ** 2)
    hamiltonian = (basis * energy[:, :, None]) @ basis.mT
    diagonal = np.arange(N_POINTS)
    hamiltonian[:, :, diagonal, diagonal] += ops.convert_to_numpy(potential(c, r.astype(np.float32)))[:, None]
    states = np.linalg.eigh(hamiltonian)[1][..., :N_RADIAL].mT
    arrays = {
        "r": r[:, None, None],
        "p_square": p_square[:, :, None],
        "r_density": states**2,
        "p_density": (states @ basis) ** 2,
    }
    return {name: np.broadcast_to(values.astype(np.float32), states.shape) for name, values in arrays.items()}
