"""The start of every run that trains: claim the output, start Keras, find the devices."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from keras_meson.backend import start_keras
from keras_meson.store.slot import Slot, claim
from keras_meson.training.cluster import is_chief

if TYPE_CHECKING:
    from keras_meson.training.loop import Trainer


def start_trainer(checkpoints: Path | None = None) -> "Trainer":
    """Call this after checking the input, and before importing anything that imports Keras."""
    start_keras()
    from keras_meson.training.devices import find_devices
    from keras_meson.training.loop import Trainer

    return Trainer(checkpoints, find_devices())


@contextmanager
def training_for(
    out: Path | str | None, *, force: bool = False, resume: bool = False
) -> Iterator[tuple["Trainer", Slot | None]]:
    """A trainer, and the slot for its model: None without `out`, and on every worker but the first."""
    with ExitStack() as stack:
        writes = out is not None and is_chief()
        slot = stack.enter_context(claim(out, force=force, resume=resume)) if out and writes else None
        yield start_trainer(slot.checkpoints if slot else None), slot
