"""The heavy-tailed likelihood of measurements, ranges and upper limits."""

from typing import Any

import numpy as np
from keras import ops

from keras_meson.models.flat import Tensor, Tensors

DF = 4.0


def student_cdf(z: Any) -> Any:
    """Student's t for four degrees of freedom, which has this closed form. Takes arrays or tensors."""
    sine = z / (4 + z * z) ** 0.5
    return (1 + sine) ** 2 * (2 - sine) / 4


def student_pdf(z: Any) -> Any:
    return 0.375 * (1 + z * z / 4) ** -2.5


def observations(
    value: np.ndarray, error: np.ndarray, kind: np.ndarray, weight: np.ndarray
) -> dict[str, np.ndarray]:
    """What `log_likelihood` takes. A range spans `value` plus and minus `error`."""
    arrays = {"value": value, "error": error, "weight": weight}
    arrays |= {"is_range": (kind == "range") & (error > 0), "is_limit": kind == "upper_limit"}
    return {name: np.asarray(values, np.float32) for name, values in arrays.items()}


def total_scale(log_scale: Tensor, data: Tensors) -> Tensor:
    """The model's own scatter with the experimental error."""
    return ops.sqrt(ops.exp(2 * log_scale) + ops.square(data["error"] * (1 - data["is_range"])))


def log_likelihood(loc: Tensor, log_scale: Tensor, data: Tensors) -> Tensor:
    import tensorflow_probability as tfp

    scale = total_scale(log_scale, data)
    measured = tfp.distributions.StudentT(DF, loc, scale).log_prob(data["value"])
    # Mirrored into the lower tail, where the difference of two probabilities keeps its precision.
    centre, half = -ops.abs(data["value"] - loc) / scale, data["error"] / scale
    inside = student_cdf(centre + half) - student_cdf(centre - half)
    below = student_cdf((data["value"] - loc) / scale)
    censored = ops.log(ops.where(data["is_limit"] > 0, below, inside) + 1e-9)
    return ops.where(data["is_range"] + data["is_limit"] > 0, censored, measured)
