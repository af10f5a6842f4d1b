"""Augmentation inside a fold: ± the error, Gaussian resampling, or a conditional GAN."""

import logging
from collections.abc import Sequence
from functools import partial

import keras
import numpy as np
import pandas as pd
from keras import ops

from keras_meson.models.cgan import N_NOISE
from keras_meson.models.cgan_augmenter import Augmenter, deviation
from keras_meson.models.flat import call_with
from keras_meson.training.augmented_rows import (
    CONDITIONS,
    Deviations,
    Examples,
    conditions,
    has_ranges,
    with_copies,
)
from keras_meson.training.cgan_stack import BETA_1, Shape, generator_weights, stack_job, template
from keras_meson.training.loop import Trainer

log = logging.getLogger(__name__)

# Synthetic rows for each real one, as in Sec. 3 of arXiv:2501.18562.
N_COPIES = {"errors": 2, "gaussian": 9, "gan": 4}
SHAPE = Shape(len(CONDITIONS), d_hidden=32)
EPOCHS, _STEPS_PER_EPOCH, _BATCH_SIZE, _LEARNING_RATE = 50, 100, 128, 2e-3
# The two networks circle their equilibrium, so the weights are averaged over this share of the run.
_MEMORY = 0.2


def fit_augmenter(examples: Examples, seed: int, epochs: int = EPOCHS) -> Augmenter:
    """Train one generator with Keras's own `fit`, through `ConditionalGAN.train_step`."""
    import tensorflow as tf

    rng, n_steps = np.random.default_rng(seed), epochs * _STEPS_PER_EPOCH
    rows = rng.integers(len(examples.condition), size=(n_steps, _BATCH_SIZE), dtype=np.int32)
    data = tf.data.Dataset.from_tensor_slices((rows, examples.draw(rng, rows)))
    data = data.map(lambda rows, real: (tf.gather(examples.condition, rows), real))
    gan = SHAPE.build(seed % 2**27)
    rate = keras.optimizers.schedules.PolynomialDecay(_LEARNING_RATE, n_steps, 0.0)
    optimizer = keras.optimizers.Adam(
        rate, beta_1=BETA_1, use_ema=True, ema_momentum=1 - 1 / (_MEMORY * n_steps)
    )
    gan.compile(optimizer, steps_per_execution=_STEPS_PER_EPOCH)
    gan.fit(data, verbose=0, shuffle=False)
    return Augmenter(gan.generator, name="augmenter")


def _stacked_generators(tables: Sequence[pd.DataFrame], seed: int, trainer: Trainer) -> np.ndarray:
    examples = [Examples.of(table) for table in tables]

    def real(rng: np.random.Generator, rows: np.ndarray, done: np.ndarray) -> np.ndarray:
        return np.stack([own.draw(rng, rows[:, index]) for index, own in enumerate(examples)], axis=1)

    job = stack_job(
        SHAPE,
        [{"condition": own.condition, "value": np.zeros(len(own.condition), np.float32)} for own in examples],
        [seed % 2**27] * len(tables),
        name="augmenting generator",
        n_steps=EPOCHS * _STEPS_PER_EPOCH,
        batch_size=_BATCH_SIZE,
        learning_rate=_LEARNING_RATE,
        offsets=real,
        averaging=1 / (_MEMORY * EPOCHS * _STEPS_PER_EPOCH),
    )
    return generator_weights(SHAPE, trainer.run(job).state["average"])


def _generated(weights: np.ndarray, rng: np.random.Generator, rows: pd.DataFrame, target: str) -> np.ndarray:
    inputs = [rng.standard_normal((len(rows), N_NOISE), np.float32), conditions(rows, target)]
    return ops.convert_to_numpy(deviation(call_with(template(SHAPE).generator, weights, inputs)))


def augment_tables(
    tables: Sequence[pd.DataFrame], method: str, seed: int, trainer: Trainer
) -> list[pd.DataFrame]:
    """Each checked table with synthetic rows that were made from it alone.

    Tables that hold synthetic rows already, or have no errors to vary within, are left as they are.
    """
    fresh = [i for i, table in enumerate(tables) if not table["synthetic"].any() and has_ranges(table)]
    if len(fresh) < len(tables):
        log.info("not augmenting data that hold synthetic rows already, or that have no errors")
    rng = np.random.default_rng([seed, 2])
    plain: dict[str, Deviations] = {
        "errors": lambda rows, _: np.resize([-1.0, 1.0], len(rows)),
        "gaussian": lambda rows, _: rng.standard_normal(len(rows)),
    }
    deviations: dict[int, Deviations] = {}
    if method in plain:
        deviations = dict.fromkeys(fresh, plain[method])
    elif fresh:
        generators = _stacked_generators([tables[i] for i in fresh], seed, trainer)
        deviations = {
            i: partial(_generated, weights, rng) for i, weights in zip(fresh, generators, strict=True)
        }
    return [
        with_copies(table, N_COPIES[method], deviations[i]) if i in deviations else table
        for i, table in enumerate(tables)
    ]
