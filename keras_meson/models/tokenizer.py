"""The feature tokenizer of Tong et al., arXiv:2509.17093, Secs. 2.1 and 3.1."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from keras_meson.models.flat import Tensor
from keras_meson.states.encodings import UNDETERMINED_NUMBER, UNDETERMINED_SIGN

# Negative, inapplicable, positive and undetermined.
_CATEGORIES = np.array([-1, 0, 1, UNDETERMINED_SIGN], np.float32)


def _is(values: Tensor, code: Tensor) -> Tensor:
    """1 where a value is the whole number `code`. LiteRT's scaling of the inputs is not exact."""
    return ops.cast(ops.abs(values - code) < 0.25, values.dtype)


def uniform(fan_in: int, seed: int) -> keras.Initializer:
    return keras.initializers.RandomUniform(-(fan_in**-0.5), fan_in**-0.5, seed=seed)


@keras.saving.register_keras_serializable("keras_meson")
class FeatureTokenizer(keras.Layer):
    """Maps features [n, k] to tokens [n, 1 + k, d_token]: [CLS], the numbers, then the signs.

    Args:
        signs: The columns that hold a sign. Each of their four categories has its own embedding.
        maskable: The columns of numbers that may be undetermined.
    """

    def __init__(
        self, *, d_token: int, signs: Sequence[int], maskable: Sequence[int], seed: int = 0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.d_token, self.signs, self.maskable, self.seed = d_token, list(signs), list(maskable), seed

    def build(self, input_shape: tuple[Any, ...]) -> None:
        self.numbers = [column for column in range(input_shape[-1]) if column not in self.signs]
        d, n_numbers = self.d_token, len(self.numbers)
        shapes = {
            "cls": (1, d),
            "categories": (len(self.signs), len(_CATEGORIES), d),
            **dict.fromkeys(("value_kernel", "value_bias", "mask_kernel", "mask_bias"), (n_numbers, d)),
            "fusion_kernel": (2, d, d),
            "fusion_bias": (d,),
        }
        for index, (name, shape) in enumerate(shapes.items()):
            start = uniform(d if name.startswith("fusion") else 1, self.seed + index)
            setattr(self, name, self.add_weight(shape=shape, initializer=start, name=name))

    def _number_tokens(self, values: Tensor) -> Tensor:
        maskable = np.isin(self.numbers, self.maskable).astype(np.float32)
        mask = 1 - maskable * _is(values, UNDETERMINED_NUMBER)  # Eq. 1
        # Eq. 8 is linear, so it can act on the weights of Eq. 7, and not on every row's embeddings.
        of_value, of_mask = ops.unstack(self.fusion_kernel, 2)
        bias = ops.matmul(self.value_bias, of_value) + ops.matmul(self.mask_bias, of_mask) + self.fusion_bias
        return (
            (values * mask)[:, :, None] * ops.matmul(self.value_kernel, of_value)
            + mask[:, :, None] * ops.matmul(self.mask_kernel, of_mask)
            + bias
        )

    def call(self, features: Tensor) -> Tensor:
        numbers = self._number_tokens(ops.take(features, self.numbers, axis=1))
        signs = ops.take(features, self.signs, axis=1)
        chosen = _is(signs[:, :, None], _CATEGORIES)
        categories = ops.sum(chosen[..., None] * self.categories, axis=2)
        cls = ops.zeros_like(features[:, :1, None]) + self.cls
        return ops.concatenate([cls, numbers, categories], axis=1)

    def get_config(self) -> dict[str, Any]:
        names = ("d_token", "signs", "maskable", "seed")
        return super().get_config() | {name: getattr(self, name) for name in names}
