"""The machines that TF_CONFIG names, and the deadline for hearing from them."""

import faulthandler
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keras_meson.errors import InputError


@dataclass(frozen=True)
class Cluster:
    addresses: tuple[str, ...]
    rank: int

    @property
    def lost(self) -> str:
        others = ", ".join(address for rank, address in enumerate(self.addresses) if rank != self.rank)
        return f"a worker is absent or has stopped (the others are {others}); start all again with --resume"

    @cached_property
    def _messenger(self) -> Any:
        """A process that prints the error if anything is written to it."""
        code = "import sys; sys.stdin.read() and print(sys.argv[1], file=sys.stderr)"
        message = f"Error: no answer in {_deadline_seconds():g} s: {self.lost}"
        return subprocess.Popen(
            [sys.executable, "-c", code, message], stdin=subprocess.PIPE, start_new_session=True
        )

    @contextmanager
    def deadline(self) -> Iterator[None]:
        """End the process if the block hangs.

        TensorFlow waits for a lost peer while holding the interpreter's lock, so no signal handler or Python
        thread can act. The fault handler's timer needs no lock.
        """
        faulthandler.dump_traceback_later(_deadline_seconds(), exit=True, file=self._messenger.stdin)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


def _deadline_seconds() -> float:
    return float(os.environ.get("MESON_KERAS_DEADLINE_SECONDS", 300))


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
