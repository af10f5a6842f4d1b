"""The stacked bag of ten CGANs against ten runs of Keras's stock `fit` on the same model and rows.

Our time is the whole default mass training, compilation included. The stock time is ten times one
run's: its first epoch, and the other epochs extrapolated from the next 40.
"""

import time
from typing import Any

from keras_meson.approaches.registry import APPROACHES
from keras_meson.states.towers import catalog_states
from keras_meson.training.start import start_trainer

_TIMED_EPOCHS = 40


def measure() -> list[dict[str, Any]]:
    trainer, module = start_trainer(), APPROACHES["cgan"].load()
    import keras

    from keras_meson.training.augmentation import augment_tables
    from keras_meson.training.cgan_stack import BETA_1

    recipe, table = module.Recipe(), catalog_states()
    (augmented,) = augment_tables([table[recipe.trains_on(table)]], recipe.augment, 0, trainer)
    samples = module.bootstrap_samples(recipe, augmented, "mass", module.build(recipe).heads["mass"], 0)
    began = time.perf_counter()
    trainer.run(module.training_job(recipe, "mass", [samples], 0))
    ours = time.perf_counter() - began

    clock = [time.perf_counter()]
    gan = recipe.shape("mass").build(0)
    gan.compile(keras.optimizers.Adam(recipe.learning_rate, beta_1=BETA_1))
    tick = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: clock.append(time.perf_counter()))
    gan.fit(samples[0]["condition"], samples[0]["value"], recipe.batch_size, 1 + _TIMED_EPOCHS, 0, [tick])
    one = clock[1] - clock[0] + (recipe.epochs - 1) * (clock[-1] - clock[1]) / _TIMED_EPOCHS
    return [
        {
            "case": f"Bag of {recipe.members} CGANs, {recipe.epochs} epochs",
            "ours_s": ours,
            "peer": f"Keras fit, one after another (from {_TIMED_EPOCHS} epochs)",
            "peer_s": recipe.members * one,
        }
    ]


if __name__ == "__main__":
    print(*measure(), sep="\n")
