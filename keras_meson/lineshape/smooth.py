"""How well a spectrum is described with no resonance at all."""

import numpy as np

from keras_meson.lineshape.experiment import Measurement
from keras_meson.lineshape.minimiser import Quadratic, minimise, quadratic


def smooth_fit(m: Measurement) -> tuple[float, int]:
    """The χ² and degrees of freedom of a polynomial or its exponential, with or without the phase space.

    The best of those four is taken. The polynomial is cubic, or quadratic for fewer than twelve points.
    """
    x = np.interp(m.spectrum.mass, m.spectrum.mass[[0, -1]], [-1, 1])
    powers = x ** np.arange(4 if len(x) >= 12 else 3)[:, None]
    envelope = m.level * np.stack([m.detector.smooth_terms[0], m.exposure] * 2)
    exponential = np.arange(4)[:, None] >= 2
    counts = m.counting.counts(m.spectrum.value)

    def expand(parameters: np.ndarray) -> Quadratic:
        polynomial = parameters @ powers
        growth = np.exp(np.minimum(polynomial, 30))
        values = envelope * np.where(exponential, growth, 1 + polynomial)
        slope = envelope * np.where(exponential, growth, m.counting.counts(values) > 0) / m.counting.weight
        return quadratic(counts, m.counting.expected_counts(values), slope[:, None] * powers)

    _, chi2 = minimise(expand, np.zeros((4, len(powers))), 25)
    return float(chi2.min()), len(x) - len(powers)
