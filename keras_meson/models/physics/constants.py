"""Trainable physical constants, each with a prior."""

from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_meson.models.flat import Tensor, Tensors


@dataclass(frozen=True)
class Prior:
    """A Gaussian around a round `start`. For a `relative` one, `width` is that of its logarithm."""

    start: float
    width: float
    meaning: str = ""
    relative: bool = False


def positive(start: float, width: float, meaning: str = "") -> Prior:
    return Prior(start, width, meaning, relative=True)


class PhysicalLayer(keras.Layer):
    """A formula whose constants are one weight vector, in units of their priors' widths.

    `distribution` takes that vector either once, as [1, size], or for every row, as [n, size]. The second
    form gives all rows' derivatives in one backward pass.
    """

    priors: dict[str, Prior]

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pulls = self.add_weight(shape=(len(self.priors),), initializer="zeros", name="pulls")
        self.built = True

    @classmethod
    def constants(cls, pulls: Tensor) -> Tensors:
        """Each constant as a column."""
        start, width, relative = (
            np.array([getattr(prior, name) for prior in cls.priors.values()], np.float32)
            for name in ("start", "width", "relative")
        )
        values = start * ops.exp(pulls * (width * relative)) + pulls * (width * (1 - relative))
        return dict(zip(cls.priors, ops.split(values, len(start), axis=1), strict=True))

    @classmethod
    def distribution(cls, pulls: Tensor, rows: Tensors) -> Tensors:
        """At least `loc` and `log_scale`, each [n]."""
        raise NotImplementedError

    def call(self, rows: Tensors) -> Tensors:
        return self.distribution(self.pulls[None], rows)

    def fitted(self) -> dict[str, float]:
        return {name: float(value[0, 0]) for name, value in self.constants(self.pulls[None]).items()}


def linear(constants: Tensors, names: Any, features: Tensor) -> Tensor:
    """The sum over `names` of each constant times its column of `features`, as [n]."""
    return ops.sum(ops.concatenate([constants[name] for name in names], axis=1) * features, axis=1)
