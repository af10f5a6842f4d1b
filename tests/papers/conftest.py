import pandas as pd
import pytest

from keras_meson.backend import start_keras
from keras_meson.states.towers import catalog_states

start_keras()


@pytest.fixture(scope="session")
def known():
    return catalog_states()


@pytest.fixture(scope="session")
def generated(cli, tmp_path_factory):
    """A folder with the output, the plot and the saved generator of one default `gan-augment` run."""
    folder = tmp_path_factory.mktemp("generated")
    outputs = ("-o", folder / "more.csv", "--save-model", folder / "model", "--plot", folder / "heat.png")
    result = cli("gan-augment", *outputs)
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="session")
def deviations():
    """Each synthetic row's distance from its original [originals, copies], in units of that side's error."""

    def measure(table, target):
        original = table[table["synthetic"] == 0]
        moved = table[target][table["synthetic"] == 1].to_numpy().reshape(len(original), -1)
        shift = pd.DataFrame(moved, original.index).sub(original[target], axis=0)
        low, high = (shift.div(original[f"{target}_err_{side}"], axis=0) for side in ("lo", "hi"))
        return low.where(shift < 0, high)

    return measure
