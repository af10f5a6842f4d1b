"""Many sets of weights for one network, behind the scaling of its inputs."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_meson.models.flat import Tensor


def standardisation(features: np.ndarray) -> np.ndarray:
    """Each column's mean and standard deviation, as [2, k]. A constant column is left unscaled."""
    spread = features.std(axis=0)
    return np.stack([features.mean(axis=0), np.where(spread > 1e-6, spread, 1.0)]).astype(np.float32)


class Ensemble(keras.Layer):
    """Maps raw features [n, k] to each member's value [n, members].

    `member(weight vector, standardised features, output scaling)` gives one member's values [n].
    """

    def __init__(
        self,
        member: Callable[[Tensor, Tensor, Tensor], Tensor],
        *,
        n_members: int,
        n_weights: int,
        n_features: int,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.member = member
        self.members = self.add_weight(shape=(n_members, n_weights), initializer="zeros", name="members")
        self.input_scaling = self.add_weight(
            shape=(2, n_features), initializer="ones", trainable=False, name="inputs"
        )
        self.output_scaling = self.add_weight(shape=(2,), initializer="ones", trainable=False, name="outputs")
        self.built = True

    def call(self, features: Tensor) -> Tensor:
        scaled = (features - self.input_scaling[0]) / self.input_scaling[1]
        scaling = ops.convert_to_tensor(self.output_scaling)
        return ops.stack(
            [self.member(weights, scaled, scaling) for weights in ops.unstack(self.members)], axis=1
        )
