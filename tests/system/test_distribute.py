import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from keras_meson import fit, predict

REPLICAS = Path(__file__).with_name("replicas.py")


@pytest.fixture
def start_worker():
    """Workers listen on every interface, so they run in a network namespace that has only loopback."""
    private = ["unshare", "--net", "--map-root-user", "sh", "-c", "ip link set lo up && echo up && exec cat"]
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs unshare, nsenter and ip")
    workers = []
    with subprocess.Popen(private, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("cannot make a network namespace")

        def start(index, arguments, **environment):
            cluster = {"cluster": {"worker": ["127.0.0.1:23451", "127.0.0.1:23452"]}}
            config = json.dumps(cluster | {"task": {"type": "worker", "index": index}})
            enter = ["nsenter", "--target", holder.pid, "--user", "--net", "--preserve-credentials"]
            own = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
            workers.append(
                subprocess.Popen(
                    list(map(str, enter + arguments)),
                    env=own | {"TF_CONFIG": config} | environment,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    text=True,
                )
            )
            return workers[-1]

        yield start
        for worker in workers:
            worker.kill()
            worker.wait()


def finish(worker, status=0):
    output, errors = worker.communicate(timeout=150)
    assert worker.returncode == status, errors
    return output, errors


def check_against_one_device(path):
    results = np.load(path)
    assert results["replicas"] == 2
    for split in ("member", "batch"):
        assert results[split] == pytest.approx(results[f"{split}_alone"], abs=1e-5)


def test_two_logical_devices_match_one(tmp_path):
    subprocess.run([sys.executable, REPLICAS, tmp_path / "out.npz", "2"], check=True)
    check_against_one_device(tmp_path / "out.npz")


def test_two_workers_match_one_device(start_worker, tmp_path):
    workers = [
        start_worker(index, [sys.executable, REPLICAS, tmp_path / f"{index}.npz", 1]) for index in (0, 1)
    ]
    for index, worker in enumerate(workers):
        finish(worker)
        check_against_one_device(tmp_path / f"{index}.npz")


def test_an_absent_worker_gives_an_error(start_worker, command, tmp_path):
    alone = start_worker(0, [*command, "fit", "--out", tmp_path / "m"], MESON_KERAS_DEADLINE_SECONDS="2")
    assert "a worker is absent or has stopped" in finish(alone, 1)[1]


def test_a_killed_worker_gives_an_error_and_the_run_resumes(start_worker, command, tmp_path, charmonia):
    charmonia.drop(columns="width").to_csv(data := tmp_path / "data.csv", index=False)
    arguments = [
        *command,
        "fit",
        "--approach",
        "A1",
        "--members",
        2,
        "--epochs",
        6000,
        "--data",
        data,
        "--out",
        tmp_path / "m",
    ]
    limits = {"MESON_KERAS_CHECKPOINT_SECONDS": "0", "MESON_KERAS_DEADLINE_SECONDS": "30"}
    chief, other = (start_worker(index, arguments, **limits) for index in (0, 1))
    while not list(tmp_path.glob(".m.checkpoint/[!.]*.npz")):
        assert chief.poll() is None, chief.stderr.read()
        time.sleep(0.01)
    other.kill()
    errors = finish(chief, 1)[1]
    assert "--resume" in errors.splitlines()[-1] and "Traceback" not in errors

    chief, other = (start_worker(index, [*arguments, "--resume"]) for index in (0, 1))
    assert "resuming after step" in finish(chief)[1]
    assert finish(other)[0] == ""
    alone = fit("A1", members=2, epochs=6000, data=data, out=tmp_path / "alone").model
    assert predict(charmonia, tmp_path / "m")["mass_pred"].tolist() == pytest.approx(
        predict(charmonia, alone)["mass_pred"].tolist(), rel=1e-2
    )
