import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from keras_meson import catalog, gan_augment, read_states
from keras_meson.states.table import check_table
from keras_meson.training import augmentation
from keras_meson.training.augmented_rows import with_copies
from keras_meson.training.loop import Trainer

FIXED = ["name", "family", "quarks", "I", "J", "P", "C", "G", "h", "mass_kind", "width_kind"]


def test_every_state_gets_four_rows_with_its_own_quantum_numbers(generated):
    table, original = read_states(generated / "more.csv"), read_states(catalog())
    assert table["synthetic"].tolist() == [0] * len(original) + [1] * 4 * len(original)
    expected = pd.concat([original, original.loc[original.index.repeat(4)]], ignore_index=True)
    pd.testing.assert_frame_equal(table[FIXED], expected[FIXED])
    limits = table["width_kind"] == "upper_limit"
    np.testing.assert_allclose(table["width"][limits], expected["width"][limits])
    assert (generated / "heat.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("target", ["mass", "width"])
def test_values_fill_the_range_without_collapsing_or_piling_up(generated, deviations, target):
    table = gan_augment(factor=60, model=generated / "model")
    assert not (table[target] <= 0).any()
    spread = deviations(table, target).dropna()
    assert spread.abs().max(axis=None) <= 1
    assert spread.std(axis=1).between(0.3, 0.8).all()
    values = spread[table[f"{target}_kind"][spread.index] == "measured"].to_numpy().ravel()
    assert stats.kstest(values, stats.truncnorm(-1, 1).cdf).statistic < 0.06
    assert 0.03 < (np.abs(values) > 0.9).mean() < 0.11  # A Gaussian within one sigma has 7.5% there.


def test_a_saved_generator_repeats_its_run_and_needs_only_tensorflow(generated, cli):
    again = cli("gan-augment", "--model", generated / "model")
    assert again.stdout == (generated / "more.csv").read_text()
    assert cli("gan-augment", "--model", generated / "model", "--seed", 1).stdout != again.stdout
    loaded = tf.saved_model.load(str(generated / "model"))
    drawn = loaded.signatures["generate"](
        condition=tf.zeros((50, 18)), noise=tf.random.normal((50, 4), seed=0)
    )
    assert 0.2 < np.std(drawn["deviation"]) < 0.9


def test_hdf5_holds_what_csv_holds(generated, cli, tmp_path):
    assert cli("gan-augment", "--model", generated / "model", "-o", tmp_path / "more.h5").exit_code == 0
    from_csv, from_hdf5 = read_states(generated / "more.csv"), read_states(tmp_path / "more.h5")
    columns = [*FIXED, "mass", "width", "width_err_lo", "synthetic"]
    pd.testing.assert_frame_equal(from_hdf5[columns], from_csv[columns])


def test_format_version_1_still_opens():
    table = read_states(Path(__file__).parents[1] / "fixtures" / "augmented_v1.h5")
    assert table.groupby("name", sort=False)["synthetic"].agg(list).to_dict() == {
        name: [0, 1, 1, 1, 1] for name in ("rho(770)0", "D_s0*(2317)+", "X(4160)")
    }
    assert table["mass"][table["name"] == "rho(770)0"].between(775.0, 775.5).all()


def test_a_users_own_columns_and_rare_states_are_kept(generated, cli, tmp_path):
    (tmp_path / "own.csv").write_text("name,quarks,jpc,mass,mass_err,run\nmine,b b b~ b~,6++,19000,50,A7\n")
    result = cli("gan-augment", "--data", tmp_path / "own.csv", "--model", generated / "model")
    table = pd.read_csv(io.StringIO(result.stdout))
    assert table["run"].tolist() == ["A7"] * 5 and table["family"].nunique() == 1
    assert table["mass"].between(18950, 19050).all() and table["mass"].nunique() == 5


def test_bad_input_is_refused(generated, cli, tmp_path):
    (tmp_path / "exact.csv").write_text("quarks,jpc,mass\nc c~,1--,3097\n")
    for arguments, message in {
        ("gan-augment", "--data", generated / "more.csv"): "synthetic rows already",
        ("gan-augment", "--data", tmp_path / "exact.csv"): "no mass or width has an error",
        ("gan-augment", "--model", "cgan"): "not a generator",
        ("gan-augment", "--model", "x", "--save-model", "y"): "does not go with",
        ("gan-augment", "--save-model", generated / "model"): "--force",
        ("gan-augment", "--epochs", 0): "epochs=0",
        ("evaluate", "--data", generated / "more.csv"): "synthetic rows",
    }.items():
        result = cli(*arguments)
        assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


@settings(max_examples=25)
@given(
    mass=st.floats(2001, 1e4), width=st.floats(1e-15, 1e3), share=st.floats(1e-6, 3), pull=st.floats(-6, 6)
)
def test_no_deviation_makes_a_value_impossible(mass, width, share, pull):
    row = {"quarks": "c c~", "jpc": "1--", "mass": mass, "width": width}
    table = check_table(pd.DataFrame([row | {"mass_err": share * mass, "width_err": share * width}]), "")[0]
    copy = with_copies(table, 1, lambda rows, _: np.full(len(rows), pull)).iloc[1]
    assert copy["mass"] >= 2000 and copy["width"] > 0
    assert abs(copy["width"] - width) <= abs(pull) * share * width + 1e-12 * width


def test_the_two_plain_methods(known, deviations):
    (errors,), (gaussian,) = (
        augmentation.augment_tables([known], m, 0, Trainer()) for m in ("errors", "gaussian")
    )
    assert (len(errors), len(gaussian)) == (3 * len(known), 10 * len(known))
    np.testing.assert_allclose(deviations(errors, "mass").dropna().to_numpy() * [-1, 1], 1, atol=1e-6)
    assert np.std(deviations(gaussian, "mass").dropna().to_numpy()) == pytest.approx(1, abs=0.05)


def test_each_fold_is_augmented_from_its_own_rows(known, deviations, monkeypatch):
    monkeypatch.setattr(augmentation, "EPOCHS", 10)
    heavy = known["mass"] > 2500
    folds = [known[heavy].reset_index(drop=True), known[~heavy].reset_index(drop=True)]
    for fold, table in zip(folds, augmentation.augment_tables(folds, "gan", 0, Trainer()), strict=True):
        assert table["name"].value_counts().to_dict() == dict.fromkeys(fold["name"], 5)
        spread = deviations(table, "mass").dropna().to_numpy()
        assert np.abs(spread).max() <= 1 and spread.std() > 0.2
