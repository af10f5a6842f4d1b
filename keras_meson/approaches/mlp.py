"""Approaches A1 and A2 of "Meson mass and width: Deep learning approach"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import keras
import numpy as np
import pandas as pd
from keras import ops

from keras_meson.approaches.base import BaseRecipe, TrainingSet, features_and_values
from keras_meson.models.ensemble import Ensemble, standardisation
from keras_meson.models.flat import Tensor, Tensors, call_with, get_vector
from keras_meson.models.mlp import build_mlp, msle
from keras_meson.models.predictor import FeaturePredictor
from keras_meson.states.rows import per_state
from keras_meson.training.job import Arrays, Job, for_all_members, shuffled_rows, stack_padded
from keras_meson.training.loop import Trainer
from keras_meson.training.optimizers import OPTIMIZERS, Descent, initial_state

_SMALLEST_VALUE = 1e-7  # MeV. MSLE cannot tell smaller widths from zero.
_CHUNK_EPOCHS = 100


@dataclass(frozen=True, kw_only=True)
class Recipe(BaseRecipe):
    flavour: str = "A2"
    features: str = "hgc"
    members: int = 10
    epochs: int = 1000
    batch_size: int = 32
    learning_rate: float = 1e-3
    optimizer: str = "adam"
    calibration_members: int = 2

    @property
    def encoding(self) -> str:
        return f"{self.flavour}:{self.features}"

    def trains_on(self, table: pd.DataFrame) -> np.ndarray:
        """The paper trains on ordinary mesons only."""
        return per_state(table, lambda state: state.is_definite and not state.flavour.is_tetraquark)


@dataclass(frozen=True)
class Member:
    """One network's standardised features, its values in MeV, and the unit of its output."""

    features: np.ndarray
    values: np.ndarray
    unit: float
    seed: int


@cache
def network(n_features: int, seed: int = 0) -> keras.Model:
    return build_mlp(n_features, seed=seed)


def _member_value(weights: Tensor, features: Tensor, scaling: Tensor) -> Tensor:
    return ops.maximum(
        scaling[0] * call_with(network(features.shape[1]), weights, features)[:, 0], scaling[1]
    )


def build(recipe: Recipe) -> FeaturePredictor:
    heads = {
        target: Ensemble(
            _member_value, n_members=recipe.members, n_weights=network(k).count_params(), n_features=k
        )
        for target, k in recipe.n_features.items()
    }
    return FeaturePredictor(heads, recipe.n_features, name=recipe.flavour)


def batch_loss(weights: Tensor, batch: Tensors, data: Tensors) -> Tensor:
    features, values = (ops.take(data[name], batch["rows"], axis=0) for name in ("features", "values"))
    return msle(values, data["unit"] * call_with(network(features.shape[1]), weights, features)[:, 0])


def _revive(members: Sequence[Member], n_steps: int, state: Arrays, done: int, losses: np.ndarray) -> Arrays:
    """Start afresh any member that does no better than a constant, as when all its ReLUs have died."""
    constant = np.array([np.log1p(member.values).var() for member in members])
    dead = np.flatnonzero((losses[-1] > 0.95 * constant) & (constant > 0))
    if not len(dead) or done == n_steps:
        return state
    k = members[0].features.shape[1]
    fresh = initial_state(np.stack([get_vector(network(k, members[i].seed + done)) for i in dead.tolist()]))
    state = {name: values.copy() for name, values in state.items()}
    for name, values in fresh.items():
        state[name][dead] = values
    return state


def training_job(
    recipe: Recipe,
    members: Sequence[Member],
    seed: int,
    name: str,
    *,
    watch: Callable[[Arrays, int, np.ndarray], Arrays] | None = None,
    chunk_epochs: int = _CHUNK_EPOCHS,
) -> Job:
    """`watch` replaces the check for dead members between chunks, for drawing loss curves."""
    sizes = [len(member.values) for member in members]
    per_epoch = -(-max(sizes) // recipe.batch_size)
    k = members[0].features.shape[1]

    def draw(rng: np.random.Generator, steps: range) -> Arrays:
        rate = for_all_members(np.full(len(steps), recipe.learning_rate), len(members))
        return {"rows": shuffled_rows(rng, sizes, len(steps), recipe.batch_size), "rate": rate}

    return Job(
        name=name,
        step=Descent(batch_loss, OPTIMIZERS[recipe.optimizer]),
        state=initial_state(np.stack([get_vector(network(k, member.seed)) for member in members])),
        data={
            "features": stack_padded([member.features for member in members]),
            "values": stack_padded([member.values for member in members]),
            "unit": np.array([member.unit for member in members], np.float32),
        },
        draw=draw,
        n_steps=recipe.epochs * per_epoch,
        chunk=min(chunk_epochs * per_epoch, 2000),
        seed=seed,
        after_chunk=watch or partial(_revive, members, recipe.epochs * per_epoch),
    )


def _members(recipe: Recipe, table: pd.DataFrame, target: str, head: Ensemble, seed: int) -> list[Member]:
    """Set the head's scaling. As in the paper's cross-validation, each member leaves out its own tenth."""
    features, values = features_and_values(recipe, table, target)
    scaling, unit = standardisation(features), float(np.median(values))
    head.input_scaling.assign(scaling)
    head.output_scaling.assign([unit, max(values.min(), _SMALLEST_VALUE)])
    scaled = (features - scaling[0]) / scaling[1]
    tenth = np.random.default_rng(seed).permutation(len(values)) % 10
    n_members = head.members.shape[0]
    kept = [(tenth != index % 10) | (n_members == 1 or len(values) < 10) for index in range(n_members)]
    first = seed % 2**17 * 1000
    return [Member(scaled[rows], values[rows], unit, first + index) for index, rows in enumerate(kept)]


def train(recipe: Recipe, sets: Sequence[TrainingSet], seed: int, trainer: Trainer) -> list[FeaturePredictor]:
    light = replace(recipe, members=min(recipe.members, recipe.calibration_members))
    predictors = [build(light if part.for_calibration else recipe) for part in sets]
    for target in recipe.targets:
        heads = [predictor.heads[target] for predictor in predictors]
        groups = [
            _members(recipe, part.table, target, head, seed) for part, head in zip(sets, heads, strict=True)
        ]
        job = training_job(
            recipe, [member for group in groups for member in group], seed, f"{recipe.flavour} {target}"
        )
        weights = np.split(trainer.run(job).state["weights"], np.cumsum([len(group) for group in groups]))
        for head, own in zip(heads, weights, strict=False):
            head.members.assign(own)
    return predictors
