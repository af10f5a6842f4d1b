"""How well a spectrum is described with no resonance at all."""

import numpy as np

from keras_meson.lineshape.experiment import Measurement
from keras_meson.lineshape.minimiser import Quadratic, minimise, quadratic


def smooth_fit(m: Measurement) -> tuple[float, int]:
    """The χ² and degrees of freedom of a polynomial, with or without the phase space, whichever fits better.

    It is cubic, or quadratic for fewer than twelve points.
    """
    powers = np.arange(4 if len(m.spectrum) >= 12 else 3)[:, None]
    x = np.interp(m.spectrum.mass, m.spectrum.mass[[0, -1]], [-1, 1])
    bases = m.level * np.stack([m.detector.x**powers @ m.detector.response, x**powers * m.exposure])
    counts = m.counting.counts(m.spectrum.value)

    def expand(parameters: np.ndarray) -> Quadratic:
        values = (parameters[:, None] @ bases)[:, 0]
        jacobian = bases * (m.counting.counts(values) > 0)[:, None] / m.counting.weight
        return quadratic(counts, m.counting.expected_counts(values), jacobian)

    _, chi2 = minimise(expand, np.tile(powers.T == 0, (2, 1)).astype(float), 25)
    return float(chi2.min()), len(counts) - len(powers)
