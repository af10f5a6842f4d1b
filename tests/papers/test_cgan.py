import keras
import numpy as np
import pytest

from keras_meson import catalog, fit, predict
from keras_meson.approaches import cgan
from keras_meson.models.flat import get_vector
from keras_meson.training.cgan_stack import BETA_1, Shape, stacked_step, starting_weights
from keras_meson.training.optimizers import initial_state


def test_the_stacked_step_is_the_models_own_train_step():
    shape, rng = Shape(3, 8), np.random.default_rng(0)
    data = {"condition": rng.normal(size=(16, 3)).astype("f"), "value": rng.normal(size=16).astype("f")}
    gan, twin = shape.build(5), shape.build(5)
    gan.compile(keras.optimizers.Adam(0.01, beta_1=BETA_1))
    state = {name: values[0] for name, values in initial_state(starting_weights(shape, 5)[None]).items()}
    for _ in range(3):
        logs = gan.train_on_batch(data["condition"], data["value"], return_dict=True)
        gan.reset_metrics()
        batch = {
            "rows": np.arange(16),
            "noise": twin.draw_noise(data["condition"]),
            "offset": 0,
            "rate": 0.01,
        }
        state, loss = stacked_step(shape, state, batch, data)
        assert float(loss) == pytest.approx(logs["discriminator_loss"], rel=1e-5)
    trained = np.concatenate([get_vector(gan.generator), get_vector(gan.discriminator)])
    np.testing.assert_allclose(state["weights"], trained, atol=1e-4)


def test_each_member_has_its_own_bootstrap_sample(known):
    recipe = cgan.Recipe()
    table = known[recipe.trains_on(known)].dropna(subset="mass")
    table = table.assign(mass=table["mass"] + np.arange(len(table)) / 7)
    samples = cgan.bootstrap_samples(recipe, table, "mass", cgan.build(recipe).heads["mass"], 0)
    assert len({sample["value"].tobytes() for sample in samples}) == 10
    shares = [len(np.unique(sample["value"])) / len(table) for sample in samples]
    assert np.mean(shares) == pytest.approx(1 - 1 / np.e, abs=0.03)


def test_the_shipped_bag_has_learnt_masses_and_widths():
    states = catalog("rho(770)0", "D*(2010)+", "psi(3770)", "Upsilon(4S)", "K_2*(1430)+")
    predicted = predict(states, "cgan")
    np.testing.assert_allclose(predicted["mass_pred"], states["mass"], rtol=0.05)
    assert np.abs(np.log10(predicted["width_pred"] / states["width"])).median() < 0.1


def test_fit_takes_the_output_of_gan_augment(generated, tmp_path):
    result = fit("cgan", data=generated / "more.csv", out=tmp_path / "bag", members=1, epochs=20)
    masses = predict(["rho(770)0", "J/psi", "Upsilon(1S)"], result.model)["mass_pred"]
    assert masses.is_monotonic_increasing
    assert result.scores["families"].iloc[0] == catalog().dropna(subset=["mass", "h"])["family"].nunique()
