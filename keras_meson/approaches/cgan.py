"""The bag of conditional GANs of Rostami et al., arXiv:2501.18562."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from keras import ops

from keras_meson.approaches.base import BaseRecipe, TrainingSet, features_and_values
from keras_meson.models.cgan import N_NOISE
from keras_meson.models.ensemble import Ensemble, standardisation
from keras_meson.models.flat import Tensor, call_with
from keras_meson.models.predictor import FeaturePredictor
from keras_meson.states.encodings import ENCODINGS
from keras_meson.states.rows import per_state
from keras_meson.training.cgan_stack import Shape, generator_weights, stack_job, template
from keras_meson.training.job import Arrays, Job
from keras_meson.training.loop import Trainer

_LARGEST_LOG, _LEAST_MASS = 60.0, 50.0
# A generator's answer is its mean over these fixed draws, so a question always gets the same answer.
_DRAWS = np.random.default_rng(0).standard_normal((4, N_NOISE), np.float32)
_NOISE = np.concatenate([_DRAWS, -_DRAWS])


@dataclass(frozen=True, kw_only=True)
class Recipe(BaseRecipe):
    """`blur` is the noise on the real values, in their standard deviations. It fades to nothing."""

    features: str = "hgc"
    augment: str = "gan"
    members: int = 10
    epochs: int = 600
    batch_size: int = 32
    learning_rate: float = 2e-3
    d_hidden: int = 32
    blur: float = 0.1
    calibration_members: int = 2

    @property
    def encoding(self) -> str:
        return f"A1:{self.features}"

    def shape(self, target: str) -> Shape:
        return Shape(self.n_features[target], self.d_hidden)

    def trains_on(self, table: pd.DataFrame) -> np.ndarray:
        """Ordinary and exotic mesons alike, once their quantum numbers are known."""
        return per_state(table, lambda state: state.is_definite)


def _member_value(target: str, shape: Shape, weights: Tensor, features: Tensor, scaling: Tensor) -> Tensor:
    condition = ops.reshape(
        features[:, None] + np.zeros((len(_NOISE), 1), np.float32), (-1, shape.n_conditions)
    )
    noise = ops.reshape(ops.zeros_like(features[:, :1, None]) + _NOISE, (-1, N_NOISE))
    drawn = ops.reshape(call_with(template(shape).generator, weights, [noise, condition]), (-1, len(_NOISE)))
    value = scaling[0] + scaling[1] * ops.mean(drawn, axis=1)
    if target == "mass":
        return ops.maximum(value, _LEAST_MASS)
    return ops.exp(ops.clip(value, -_LARGEST_LOG, _LARGEST_LOG))


def build(recipe: Recipe) -> FeaturePredictor:
    heads = {
        target: Ensemble(
            partial(_member_value, target, recipe.shape(target)),
            n_members=recipe.members,
            n_weights=template(recipe.shape(target)).generator.count_params(),
            n_features=k,
        )
        for target, k in recipe.n_features.items()
    }
    return FeaturePredictor(heads, recipe.n_features, name="cgan")


def bootstrap_samples(
    recipe: Recipe, table: pd.DataFrame, target: str, head: Ensemble, seed: int
) -> list[Arrays]:
    """Set the head's scaling, and draw each member's rows with replacement."""
    features, values = features_and_values(recipe, table, target)
    values = np.log(values) if target == "width" else values  # Widths span 17 orders of magnitude.
    inputs, output = standardisation(features), standardisation(values[:, None])[:, 0]
    inputs[:, : len(ENCODINGS[recipe.encoding].columns)] = [
        [0],
        [1],
    ]  # The paper scales only masses and widths.
    head.input_scaling.assign(inputs)
    head.output_scaling.assign(output)
    condition, value = (features - inputs[0]) / inputs[1], (values - output[0]) / output[1]
    samples = np.random.default_rng(seed).integers(len(value), size=(head.members.shape[0], len(value)))
    return [{"condition": condition[rows], "value": value[rows]} for rows in samples]


def training_job(recipe: Recipe, target: str, groups: Sequence[Sequence[Arrays]], seed: int) -> Job:
    """`groups` holds one bag's bootstrap samples for each training set."""
    members = [member for group in groups for member in group]

    def blur(rng: np.random.Generator, rows: np.ndarray, done: np.ndarray) -> np.ndarray:
        return recipe.blur * (1 - done[:, None, None]) ** 2 * rng.standard_normal(rows.shape, np.float32)

    return stack_job(
        recipe.shape(target),
        members,
        [seed % 2**17 * 1000 + index for group in groups for index in range(len(group))],
        name=f"cgan {target}",
        n_steps=recipe.epochs * -(-max(len(member["value"]) for member in members) // recipe.batch_size),
        batch_size=recipe.batch_size,
        learning_rate=recipe.learning_rate,
        offsets=blur,
    )


def train(recipe: Recipe, sets: Sequence[TrainingSet], seed: int, trainer: Trainer) -> list[FeaturePredictor]:
    light = replace(recipe, members=min(recipe.members, recipe.calibration_members))
    predictors = [build(light if part.for_calibration else recipe) for part in sets]
    for target in recipe.targets:
        heads = [predictor.heads[target] for predictor in predictors]
        groups = [
            bootstrap_samples(recipe, part.table, target, head, seed)
            for part, head in zip(sets, heads, strict=True)
        ]
        trained = trainer.run(training_job(recipe, target, groups, seed)).state["weights"]
        weights = np.split(generator_weights(recipe.shape(target), trained), np.cumsum([*map(len, groups)]))
        for head, own in zip(heads, weights, strict=False):
            head.members.assign(own)
    return predictors
