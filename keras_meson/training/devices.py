"""Choosing where training runs: one device, all local GPUs, or the machines of TF_CONFIG."""

from functools import cache
from typing import Protocol

import keras

from keras_meson.training.checkpoint import Progress
from keras_meson.training.chunk import Advance, on_one_device
from keras_meson.training.cluster import read_cluster
from keras_meson.training.job import Job


class Devices(Protocol):
    def bind(self, job: Job) -> Advance: ...

    def as_on_chief(self, progress: Progress) -> Progress:
        """The first worker's progress, since only that worker keeps checkpoints."""


class OneDevice:
    def bind(self, job: Job) -> Advance:
        return on_one_device(job)

    def as_on_chief(self, progress: Progress) -> Progress:
        return progress


@cache
def find_devices() -> Devices:
    """Call this before TensorFlow has run any operation: a cluster cannot be joined afterwards."""
    if keras.backend.backend() != "tensorflow":
        return OneDevice()
    from keras_meson.training.distribute import join_cluster, mirror_local_devices

    cluster = read_cluster()
    return join_cluster(cluster) if cluster else mirror_local_devices() or OneDevice()
