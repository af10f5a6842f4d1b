"""The machines that TF_CONFIG names, and the deadline for hearing from them."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from keras_meson.errors import InputError


@dataclass(frozen=True)
class Cluster:
    addresses: tuple[str, ...]
    rank: int

    @property
    def lost(self) -> str:
        others = ", ".join(address for rank, address in enumerate(self.addresses) if rank != self.rank)
        return f"a worker is absent or has stopped (the others are {others}); start all again with --resume"

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """End the process if the block hangs: TensorFlow waits for a lost peer, deaf to signals."""
        seconds = float(os.environ.get("MESON_KERAS_DEADLINE_SECONDS", 300))
        stderr = os.dup(2)

        def give_up() -> None:
            os.write(stderr, f"Error: no answer in {seconds:g} s: {self.lost}\n".encode())
            os._exit(1)

        timer = threading.Timer(seconds, give_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
            os.close(stderr)


def read_cluster() -> Cluster | None:
    """The cluster of TF_CONFIG, if it has more than one machine."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not config:
            return None
        jobs, task = config["cluster"], config["task"]
        addresses = (*jobs.get("chief", []), *jobs.get("worker", []))
        rank = addresses.index(jobs[task["type"]][task["index"]])
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            'TF_CONFIG must look like {"cluster": {"worker": ["HOST:PORT", ...]}, '
            '"task": {"type": "worker", "index": 0}}'
        ) from None
    return Cluster(addresses, rank) if len(addresses) > 1 else None


def is_chief() -> bool:
    """Whether this process writes the results. Without a cluster it does."""
    cluster = read_cluster()
    return cluster is None or cluster.rank == 0
