"""Training an approach on tables, with its intervals calibrated on families it did not see."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from keras_meson.approaches.base import BaseRecipe, TrainingSet
from keras_meson.approaches.registry import APPROACHES
from keras_meson.errors import InputError
from keras_meson.states.encodings import ENCODINGS
from keras_meson.states.table import Source, load_table, source_name
from keras_meson.states.towers import catalog_states, complete_families
from keras_meson.store.card import Card
from keras_meson.store.folder import Arrays
from keras_meson.validation.scores import pulls, scorable
from keras_meson.validation.splits import make_folds
from keras_meson.workflows.estimate import with_predictions

if TYPE_CHECKING:
    from keras_meson.models.predictor import Predictor
    from keras_meson.training.loop import Trainer

MIN_FAMILIES = 3


@dataclass
class TrainedModel:
    """A model still in memory. `held_out` holds the predictions that calibrated it."""

    predictor: "Predictor"
    card: Card
    held_out: pd.DataFrame | None = None

    def run(self, signature: str, inputs: Arrays) -> Arrays:
        from keras import ops

        tensors = {name: ops.convert_to_tensor(values, "float32") for name, values in inputs.items()}
        outputs = self.predictor.endpoints()[signature][0](tensors)
        return {name: ops.convert_to_numpy(values) for name, values in outputs.items()}


def training_table(data: Source | None) -> pd.DataFrame:
    """The catalog, or a user's table with `h` and `family` filled in."""
    if data is None:
        return catalog_states()
    table, given = load_table(data)
    if "mass" not in given:
        raise InputError(f"{source_name(data)} has no `mass` column, which training needs")
    return complete_families(table)


def learnable_targets(approach: str, table: pd.DataFrame) -> tuple[str, ...]:
    """What the approach can learn from this table. Its first target is a must."""
    counts = {t: table["family"][scorable(table, t)].nunique() for t in APPROACHES[approach].targets}
    target, count = next(iter(counts.items()))
    if count < MIN_FAMILIES:
        raise InputError(
            f"training needs at least {MIN_FAMILIES} families with a {target} and a J^PC, so that some "
            f"can be held out for the intervals; the data have {count}"
        )
    return tuple(target for target, count in counts.items() if count >= MIN_FAMILIES)


def _card(approach: str, recipe: BaseRecipe, predictor: Any) -> Card:
    encoding = ENCODINGS[recipe.encoding]
    return {
        "kind": "properties",
        "approach": approach,
        "recipe": asdict(recipe),
        "encoding": recipe.encoding,
        "columns": {target: encoding.names(target) for target in recipe.targets},
        "signatures": list(predictor.endpoints()),
        **predictor.labels(),
    }


def _calibrate(model: TrainedModel, held_out: pd.DataFrame) -> None:
    from keras_meson.training.calibration import calibrate

    for target, interval in model.predictor.intervals.items():
        rows = held_out[scorable(held_out, target)]
        interval.calibration.assign(
            np.array(astuple(calibrate(pulls(rows, target), rows["family"])), np.float32)
        )
    model.held_out = held_out


def train_models(
    approach: str,
    recipe: BaseRecipe,
    tables: Sequence[pd.DataFrame],
    seed: int,
    trainer: "Trainer",
    *,
    calibrated: bool = True,
) -> list[TrainedModel]:
    """One model for each checked table, all trained in one stack. Nothing passes between the tables."""
    n_folds = recipe.calibration_folds
    inner = [make_folds(table, "family", n_folds, [seed, 1]) if calibrated else [] for table in tables]
    parts = [
        *tables,
        *(table[fold.train] for table, folds in zip(tables, inner, strict=True) for fold in folds),
    ]
    parts = [part[recipe.trains_on(part)].reset_index(drop=True) for part in parts]
    if any(part.empty for part in parts):
        raise InputError(f"the data have too few states of the kinds that {approach} trains on")
    if recipe.augment != "none":
        from keras_meson.training.augmentation import augment_tables

        parts = augment_tables(parts, recipe.augment, seed, trainer)
    sets = [TrainingSet(part, for_calibration=index >= len(tables)) for index, part in enumerate(parts)]
    predictors = APPROACHES[approach].load().train(recipe, sets, seed, trainer)
    models = [TrainedModel(predictor, _card(approach, recipe, predictor)) for predictor in predictors]
    helpers = iter(models[len(tables) :])
    for model, table, folds in zip(models, tables, inner, strict=False):
        askable = scorable(table, "mass").to_numpy()
        tests = [(next(helpers), table[fold.test & askable]) for fold in folds]
        if tests:
            _calibrate(model, pd.concat(with_predictions(own, rows) for own, rows in tests if len(rows)))
    return models[: len(tables)]
