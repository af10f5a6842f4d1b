"""Does augmentation help on held-out families? Every method gets the same folds and number of steps.

python benchmarks/augmentation_study.py A2 none errors gaussian gan
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from keras_meson.approaches.registry import APPROACHES
from keras_meson.states.towers import catalog_states
from keras_meson.studies.evaluate import assignments
from keras_meson.training.start import start_trainer
from keras_meson.validation.scores import family_errors, scorable
from keras_meson.workflows.estimate import with_predictions
from keras_meson.workflows.train import train_models

FOLDS, REPEATS, MEMBERS, SEED = 10, 3, 2, 0


def errors_by_family(approach: str, method: str) -> pd.DataFrame:
    """Each family's held-out errors, averaged over the fold assignments: mass in percent, width in log10."""
    table, trainer = catalog_states(), start_trainer()
    from keras_meson.training.augmentation import N_COPIES

    default = APPROACHES[approach].recipe()
    size = {name: 1 + N_COPIES.get(name, 0) for name in (default.augment, method)}
    epochs = round(default.epochs * size[default.augment] / size[method])
    recipe = replace(default, augment=method, epochs=epochs, members=MEMBERS)
    folds = [fold for plan in assignments(table, "family", FOLDS, REPEATS, SEED) for fold in plan]
    models = train_models(
        approach, recipe, [table[fold.train] for fold in folds], SEED, trainer, calibrated=False
    )
    askable = scorable(table, "mass").to_numpy()
    held_out = pd.concat(
        (
            with_predictions(model, table[fold.test & askable])
            for model, fold in zip(models, folds, strict=True)
        ),
        ignore_index=True,
    )
    return pd.DataFrame({target: family_errors(held_out, target)["error"] for target in recipe.targets})


def summary(errors: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Mean and median errors, and the mean change from the first method ± its standard error."""
    baseline = next(iter(errors.values()))
    rows = {}
    for method, own in errors.items():
        change = own - baseline
        columns = {"mean": own.mean(), "median": own.median(), "change": change.mean(), "±": change.sem()}
        rows[method] = pd.DataFrame(columns).stack()
    return np.round(pd.DataFrame(rows).T, 3)


if __name__ == "__main__":
    print(summary({method: errors_by_family(sys.argv[1], method) for method in sys.argv[2:]}).to_string())
