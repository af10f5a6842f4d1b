"""Optimisers as pure functions of a weight vector, with Keras's formulas and defaults.

Keras's own optimisers have no stateless form on TensorFlow, so they cannot be stacked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from keras import ops

from keras_meson.models.flat import Tensor, Tensors

_EPSILON = 1e-7


class Optimizer(Protocol):
    def __call__(self, state: Tensors, gradient: Tensor, rate: Tensor) -> Tensors:
        """The entries of `state` that change."""


def initial_state(weights: np.ndarray) -> dict[str, np.ndarray]:
    """What any optimiser starts from, for `weights` of shape [members, size]."""
    weights = weights.astype(np.float32)
    zeros = np.zeros_like(weights)
    return {"weights": weights, "mean": zeros, "square": zeros, "count": zeros[:, 0].copy()}


@dataclass(frozen=True)
class Adam:
    """Adam, or AdamW where `weight_decay` is set."""

    beta_1: float = 0.9
    beta_2: float = 0.999
    weight_decay: float = 0.0

    def __call__(self, state: Tensors, gradient: Tensor, rate: Tensor) -> Tensors:
        count = state["count"] + 1
        mean = state["mean"] + (gradient - state["mean"]) * (1 - self.beta_1)
        square = state["square"] + (gradient * gradient - state["square"]) * (1 - self.beta_2)
        size = rate * ops.sqrt(1 - ops.power(self.beta_2, count)) / (1 - ops.power(self.beta_1, count))
        weights = state["weights"] * (1 - rate * self.weight_decay) if self.weight_decay else state["weights"]
        weights = weights - size * mean / (ops.sqrt(square) + _EPSILON)
        return {"weights": weights, "mean": mean, "square": square, "count": count}


def sgd(state: Tensors, gradient: Tensor, rate: Tensor) -> Tensors:
    return {"weights": state["weights"] - rate * gradient}


def adagrad(state: Tensors, gradient: Tensor, rate: Tensor) -> Tensors:
    square = state["square"] + gradient * gradient
    return {
        "weights": state["weights"] - rate * gradient / ops.sqrt(square + 0.1 + _EPSILON),
        "square": square,
    }


def adadelta(state: Tensors, gradient: Tensor, rate: Tensor) -> Tensors:
    square = 0.95 * state["square"] + 0.05 * gradient * gradient
    move = gradient * ops.sqrt(state["mean"] + _EPSILON) / ops.sqrt(square + _EPSILON)
    mean = 0.95 * state["mean"] + 0.05 * move * move
    return {"weights": state["weights"] - rate * move, "mean": mean, "square": square}


OPTIMIZERS: dict[str, Optimizer] = {"adam": Adam(), "sgd": sgd, "adagrad": adagrad, "adadelta": adadelta}


def value_and_gradient(loss: Callable[[Tensor], Tensor], weights: Tensor) -> tuple[Tensor, Tensor]:
    # keras.ops.grad returns no value, but the derivative of s * loss by s is the loss.
    one = ops.convert_to_tensor(1.0)
    return ops.grad(lambda s, w: s * loss(w), argnums=(0, 1))(one, weights)


@dataclass(frozen=True)
class Descent:
    """A training step that lowers `loss(weights, batch, data)`.

    The learning rate is `batch["rate"]`. Entries of the state that the optimiser does not own, such as
    a decay factor set between chunks, reach `loss` in `data`; `rate_factor` among them scales the rate.
    """

    loss: Callable[[Tensor, Tensors, Tensors], Tensor]
    optimizer: Optimizer = Adam()

    def gradient(self, state: Tensors, batch: Tensors, data: Tensors) -> tuple[Tensor, Tensor]:
        return value_and_gradient(lambda weights: self.loss(weights, batch, data | state), state["weights"])

    def update(self, state: Tensors, gradient: Tensor, batch: Tensors) -> Tensors:
        return state | self.optimizer(state, gradient, batch["rate"] * state.get("rate_factor", 1.0))

    def __call__(self, state: Tensors, batch: Tensors, data: Tensors) -> tuple[Tensors, Tensor]:
        value, gradient = self.gradient(state, batch, data)
        return self.update(state, gradient, batch), value
