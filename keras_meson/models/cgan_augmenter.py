"""The generator behind `gan-augment`, as a model folder holds it."""

from typing import Any

import keras
from keras import ops

from keras_meson.models.cgan import N_NOISE
from keras_meson.models.flat import Endpoint, Tensor, Tensors


def deviation(generated: Tensor) -> Tensor:
    """The GAN works on artanh of the deviation, where a crowded edge shows as a long tail."""
    return ops.tanh(generated[:, 0])


class Augmenter(keras.Model):
    """Maps `condition` [n, k] and standard normal `noise` [n, 4] to a `deviation` [n], from -1 to 1.

    The deviation is in units of the state's own error on that side.
    """

    def __init__(self, generator: keras.Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.generator = generator
        self.built = True

    def call(self, inputs: Tensors) -> Tensors:
        return {"deviation": deviation(self.generator([inputs["noise"], inputs["condition"]]))}

    def endpoints(self) -> dict[str, Endpoint]:
        n_conditions = self.generator.inputs[1].shape[1]
        return {"generate": (self.call, {"condition": (n_conditions,), "noise": (N_NOISE,)})}
