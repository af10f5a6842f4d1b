"""Charge-conjugation and isospin symmetry of a model's widths, Sec. 4.4 of arXiv:2509.17093."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from keras_meson.errors import InputError
from keras_meson.states.columns import STATE
from keras_meson.states.rows import per_state
from keras_meson.states.shipped import read_data
from keras_meson.states.towers import Towers, catalog_states, catalog_towers
from keras_meson.store.folder import Model, load_model
from keras_meson.studies.published_levels import unseen_levels
from keras_meson.validation.scores import has_value
from keras_meson.workflows.estimate import estimate
from keras_meson.workflows.predict import ModelSource
from keras_meson.workflows.questions import ask

# The paper's selections. Charged and neutral pions, and D mesons, really do decay differently.
_SELECTIONS = (
    ("A_C", "known", ()),
    ("A_C", "unseen", ()),
    ("A_I", "known", ()),
    ("A_I", "known without pi", ("pi",)),
    ("A_I", "known without pi and D", ("pi", "D")),
    ("A_I", "unseen", ()),
)


@dataclass(frozen=True)
class Symmetry:
    """The RMS `coefficients` in percent, and the `states` behind them.

    Each of `states` has its `width_pred`, the `antiparticle_width` if it is the particle of a pair, and
    the `multiplet_width`, the mean over its isospin multiplet, if it has partners.
    """

    coefficients: pd.DataFrame
    states: pd.DataFrame


def predicted_widths(model: Model, table: pd.DataFrame, towers: Towers) -> np.ndarray:
    """The width at each row's mass. A missing `h` is the rank at that mass among `towers`."""
    return estimate(model, ask(model, table, towers))["width_pred"].to_numpy()


def _with_partners(table: pd.DataFrame, widths: np.ndarray) -> pd.DataFrame:
    states = list(zip(table["family"], table[STATE], strict=True))
    by_state = dict(zip(states, widths, strict=True))
    antiparticle = [
        by_state.get((family, replace(state, flavour=state.flavour.conjugate)), np.nan)
        if str(state.flavour) < str(state.flavour.conjugate)  # Each pair counts once.
        else np.nan
        for family, state in states
    ]
    # A multiplet and its antiparticles' differ in the sign of their heavy flavours.
    side = per_state(table, lambda state: str(state.flavour.isospin_blind))
    multiplets = pd.Series(widths, table.index).groupby([table["family"], side])
    mean = multiplets.transform("mean").where(multiplets.transform("count") > 1)
    columns = table[["name", "family", "quarks", "mass"]]
    return columns.assign(width_pred=widths, antiparticle_width=antiparticle, multiplet_width=mean)


def _violation(states: pd.DataFrame, coefficient: str) -> tuple[float, float, int]:
    """Eq. 14 or 16 in percent, R² of the logarithms, and the number of terms."""
    column = "antiparticle_width" if coefficient == "A_C" else "multiplet_width"
    own, other = states[["width_pred", column]].dropna().to_numpy().T
    if not len(own):
        return np.nan, np.nan, 0
    spread = np.log(other).var()
    r_squared = 1 - np.mean(np.log(own / other) ** 2) / spread if spread else np.nan
    return 100 * np.sqrt(np.mean(((own - other) / (own + other)) ** 2)), r_squared, len(own)


def symmetry_of(model: Model) -> Symmetry:
    """`symmetry` for a model that may still be in memory."""
    known = catalog_states().dropna(subset="mass").drop_duplicates(["family", STATE])
    states = pd.concat(
        [
            _with_partners(table, predicted_widths(model, table, catalog_towers())).assign(states=name)
            for name, table in (("known", known), ("unseen", unseen_levels()))
        ],
        ignore_index=True,
    )
    measured = _with_partners(known, known["width"].where(has_value(known, "width")).to_numpy())
    published = read_data("published/transformer_claims.csv").set_index(["quantity", "states"])["published"]
    rows = []
    for coefficient, selection, without in _SELECTIONS:
        chosen = (states["states"] == selection.split()[0]) & ~states["family"].isin(without)
        percent, r_squared, count = _violation(states[chosen], coefficient)
        in_data = _violation(measured[~measured["family"].isin(without)], coefficient)[0]
        rows.append(
            {
                "coefficient": coefficient,
                "states": selection,
                "n": count,
                "percent": percent,
                "r_squared": r_squared,
                "measured_percent": np.nan if selection == "unseen" else in_data,
                "published_percent": float(published[coefficient, selection]),
            }
        )
    return Symmetry(pd.DataFrame(rows), states)


def symmetry(model: ModelSource = "physics") -> Symmetry:
    """How far a model's widths differ between antiparticles (A_C) and within isospin multiplets (A_I).

    The states are the catalog's (`known`) and the Godfrey-Isgur levels that it lacks (`unseen`), each at
    its own mass. Beside each coefficient stand that of the measured widths and the transformer paper's.
    """
    stored = load_model(model, "properties")
    if "width" not in stored.card["signatures"]:
        raise InputError(f"{stored.path} predicts no width, since its training data had too few")
    return symmetry_of(stored)
