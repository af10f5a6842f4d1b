"""The FT-Transformer for widths of Tong et al., arXiv:2509.17093."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from keras import ops
from scipy.special import ndtr, ndtri

from keras_meson.approaches.base import BaseRecipe, TrainingSet, features_and_values
from keras_meson.models.ensemble import Ensemble, standardisation
from keras_meson.models.flat import Tensor, Tensors, call_with, get_vector
from keras_meson.models.predictor import FeaturePredictor
from keras_meson.models.transformer import COLUMNS, FTTransformer, log_cosh, squared_relative_error
from keras_meson.training.devices import find_devices
from keras_meson.training.job import Arrays, Job, for_all_members, shuffled_rows, stack_padded
from keras_meson.training.loop import Trainer, duration
from keras_meson.training.optimizers import Adam, Descent, initial_state
from keras_meson.training.transformer_schedule import Schedule
from keras_meson.validation.scores import has_value

log = logging.getLogger(__name__)

_MASS = COLUMNS.index("mass [GeV]")
_SAMPLES_PER_STATE = 500
_LARGEST_LOG = 60.0
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {
        "d_token": 512,
        "n_blocks": 6,
        "n_heads": 16,
        "d_hidden": 2048,
        "dropout": 0.01,
        "batch_size": 64,
        "learning_rate": 1e-4,
        "beta_2": 0.999,
        "patience": 10,
        "annealing": 0.0,
        "max_steps_per_epoch": 100_000,
    },
    "compact": {
        "d_token": 32,
        "n_blocks": 3,
        "n_heads": 4,
        "d_hidden": 64,
        "dropout": 0.0,
        "batch_size": 64,
        "learning_rate": 2e-3,
        "beta_2": 0.99,
        "patience": 30,
        "annealing": 0.6,
        "max_steps_per_epoch": 100,
    },
}


@dataclass(frozen=True, kw_only=True)
class Recipe(BaseRecipe):
    """A setting left at -1 takes the preset's value.

    An epoch holds 500 mass samples of each state, or `max_steps_per_epoch` batches if that is less.
    Calibration models train for `calibration_share` of the epochs.
    """

    targets: tuple[str, ...] = ("width",)
    preset: str = "compact"
    epochs: int = 500
    d_token: int = -1
    n_blocks: int = -1
    n_heads: int = -1
    d_hidden: int = -1
    dropout: float = -1
    batch_size: int = -1
    learning_rate: float = -1
    beta_2: float = -1
    weight_decay: float = 1e-4
    patience: int = -1
    annealing: float = -1
    max_steps_per_epoch: int = -1
    calibration_folds: int = 4
    calibration_share: float = 0.06

    def __post_init__(self) -> None:
        for name, value in PRESETS[self.preset].items():
            if getattr(self, name) == -1:
                object.__setattr__(self, name, value)

    @property
    def encoding(self) -> str:
        return "transformer"

    @property
    def architecture(self) -> tuple[tuple[str, Any], ...]:
        names = ("d_token", "n_blocks", "n_heads", "d_hidden", "dropout")
        return tuple((name, getattr(self, name)) for name in names)

    @property
    def is_large(self) -> bool:
        """Whether matrix products outweigh all else. XLA's are slower on a CPU than TensorFlow's own."""
        return self.d_token >= 256

    def trains_on(self, table: pd.DataFrame) -> np.ndarray:
        """Undetermined quantum numbers have their own tokens, so every state counts."""
        return np.ones(len(table), bool)


@cache
def network(architecture: tuple[tuple[str, Any], ...]) -> FTTransformer:
    return FTTransformer(**dict(architecture))


def _member_width(net: FTTransformer, weights: Tensor, features: Tensor, scaling: Tensor) -> Tensor:
    logarithm = scaling[0] + scaling[1] * call_with(net, weights, features)
    return ops.exp(ops.clip(logarithm, -_LARGEST_LOG, _LARGEST_LOG))


def build(recipe: Recipe) -> FeaturePredictor:
    net = network(recipe.architecture)
    head = Ensemble(
        partial(_member_width, net),
        n_members=recipe.members,
        n_weights=net.count_params(),
        n_features=len(COLUMNS),
    )
    return FeaturePredictor({"width": head}, recipe.n_features, name="transformer")


def training_data(recipe: Recipe, table: pd.DataFrame, head: Ensemble) -> Arrays:
    """Set the head's scaling. Of the features only the mass and N are standardised."""
    features, widths = features_and_values(recipe, table, "width")
    scaling = standardisation(features)
    scaling[:, :_MASS] = [[0], [1]]
    output = np.array([np.median(np.log(widths)), 1.0], np.float32)
    head.input_scaling.assign(scaling)
    head.output_scaling.assign(output)
    errors = table.loc[has_value(table, "width"), ["mass_err_lo", "mass_err_hi"]].mean(axis=1).fillna(0)
    sigma = np.zeros_like(features)  # N stays at the central mass.
    sigma[:, _MASS] = errors / 1000 / scaling[1, _MASS]
    return {
        "features": (features - scaling[0]) / scaling[1],
        "sigma": sigma,
        "log_width": np.log(widths) - output[0],
    }


def batch_loss(net: FTTransformer, weights: Tensor, batch: Tensors, data: Tensors) -> Tensor:
    features, sigma, measured = (
        ops.take(data[name], batch["rows"], axis=0) for name in ("features", "sigma", "log_width")
    )
    sampled = features + batch["pull"][:, None] * sigma
    log_ratio = call_with(net, weights, sampled, keys=batch["keys"]) - measured
    return ops.where(batch["relative"] > 0, squared_relative_error(log_ratio), log_cosh(log_ratio))


def schedule_for(recipe: Recipe, n_states: int) -> Schedule:
    steps = min(-(-_SAMPLES_PER_STATE * n_states // recipe.batch_size), recipe.max_steps_per_epoch)
    chunk = min(steps, 50 if recipe.is_large else 250)
    return Schedule(
        recipe.epochs, steps // chunk * chunk, chunk, recipe.learning_rate, recipe.patience, recipe.annealing
    )


def training_job(recipe: Recipe, members: Sequence[Arrays], seeds: Sequence[int], name: str) -> Job:
    """One network for each of `members`, which come from `training_data`."""
    sizes = [len(member["log_width"]) for member in members]
    schedule = schedule_for(recipe, max(sizes))

    def draw(rng: np.random.Generator, steps: range) -> Arrays:
        rows = shuffled_rows(rng, sizes, len(steps), recipe.batch_size)
        return {
            "rows": rows,
            "pull": ndtri(rng.uniform(ndtr(-1), ndtr(1), rows.shape)).astype(np.float32),
            "keys": rng.integers(-(2**31), 2**31, rows.shape, np.int32),
            "rate": for_all_members(schedule.rate(np.array(steps)), len(members)),
            "relative": for_all_members(schedule.is_relative(np.array(steps)), len(members)),
        }

    start = {seed: get_vector(FTTransformer(**dict(recipe.architecture), seed=seed)) for seed in set(seeds)}
    optimizer = Adam(beta_2=recipe.beta_2, weight_decay=recipe.weight_decay)
    return Job(
        name=name,
        step=Descent(partial(batch_loss, network(recipe.architecture)), optimizer),
        state=initial_state(np.stack([start[seed] for seed in seeds]))
        | {"rate_factor": np.ones(len(members), np.float32)},
        data={key: stack_padded([member[key] for member in members]) for key in members[0]},
        draw=draw,
        n_steps=schedule.n_steps,
        chunk=schedule.chunk,
        seed=seeds[0],
        after_chunk=schedule.decay_on_plateau,
        split="batch" if len(members) == 1 else "member",
        xla=not recipe.is_large,
    )


def train(recipe: Recipe, sets: Sequence[TrainingSet], seed: int, trainer: Trainer) -> list[FeaturePredictor]:
    light = replace(recipe, members=1, epochs=int(np.ceil(recipe.epochs * recipe.calibration_share)))
    predictors = [build(light if part.for_calibration else recipe) for part in sets]
    first = seed % 2**14 * 1000
    for own, name in ((recipe, "transformer"), (light, "transformer, calibration")):
        chosen = [i for i, part in enumerate(sets) if part.for_calibration == (own is light)]
        if not chosen:
            continue
        heads = [predictors[i].heads["width"] for i in chosen]
        data = [training_data(own, sets[i].table, head) for i, head in zip(chosen, heads, strict=True)]
        members = [one for one in data for _ in range(own.members)]
        seeds = [first + index for _ in data for index in range(own.members)]
        weights = trainer.run(training_job(own, members, seeds, name)).state["weights"]
        for head, values in zip(heads, np.split(weights, len(heads)), strict=True):
            head.members.assign(values)
    return predictors
