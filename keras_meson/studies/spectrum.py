"""All levels of a flavour, known and missing."""

import numpy as np
import pandas as pd

from keras_meson.errors import InputError
from keras_meson.states.columns import STATE, TARGETS, measurement_columns
from keras_meson.states.levels import N_RADIAL, level_name
from keras_meson.states.notation import cell_table
from keras_meson.states.state import MAX_SPIN, State
from keras_meson.states.table import check_table
from keras_meson.states.towers import tower_keys
from keras_meson.store.folder import StoredModel, load_model
from keras_meson.workflows.knowledge import Knowledge
from keras_meson.workflows.predict import ModelSource, one_state, predict
from keras_meson.workflows.questions import answer, direct_questions, level_questions

# How far above the lightest vector or tetraquark the spectrum reaches by default, in MeV.
_DEFAULT_REACH = {False: 1200.0, True: 500.0}
_HIGHEST_SPIN_WITHOUT_LEVELS = 4
_MEASURED = [column for target in TARGETS for column in measurement_columns(target)]


def _known_rows(known: Knowledge, states: list[State]) -> pd.DataFrame:
    """One row of each known family, of the right charge if there is one."""
    table = known.states.assign(tower=tower_keys(known.states)).dropna(subset=["mass", "h"])
    rows = table.merge(pd.DataFrame({"tower": [state.tower for state in states], "code": range(len(states))}))
    other = [state.flavour.i3 != states[0].flavour.i3 for state in rows[STATE]]
    rows = rows.assign(other=other).sort_values("other", kind="stable").drop_duplicates("family")
    return rows[["code", "name", "h", *_MEASURED]].assign(level="")


def _places(model: StoredModel, states: list[State], known: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """The levels that no known state fills (or the further ranks, without levels), and their ceiling."""
    if "level_mass" in model.card["signatures"]:
        questions = level_questions(model, states)
        outputs = answer(model, questions, "mass")
        names = [
            level_name(states[code], slot) for code, slot in zip(questions.code, questions.slot, strict=True)
        ]
        places = pd.DataFrame({"code": questions.code, "level": names, "expected": outputs["value"]})
        return places[outputs["occupancy"] < 0.5], places.groupby("code")["expected"].max().min()
    code, h = np.divmod(np.arange(len(states) * N_RADIAL), N_RADIAL)
    places = pd.DataFrame({"code": code, "h": h, "level": ""})
    places["expected"] = answer(model, direct_questions(model, states, code, h=h), "mass")["value"]
    return places[h > places["code"].map(known.groupby("code")["h"].max()).fillna(-1)], np.inf


def spectrum(
    quarks: str,
    *,
    isospin: str | float | None = None,
    max_mass: float | None = None,
    model: ModelSource = "physics",
) -> pd.DataFrame:
    """The levels of a flavour up to `max_mass`, lightest first, each with its `status`: known or missing.

    A known state shows its measured values, and has its width predicted at its measured mass.
    """
    stored = load_model(model, "properties")
    if "mass" not in stored.card["signatures"]:
        raise InputError(f"the {stored.card['approach']} predicts no mass, so it has no spectrum")
    whole = check_table(one_state(quarks=quarks, I=isospin), "")[0][STATE].iloc[0]
    with_levels = "level_mass" in stored.card["signatures"]
    states = whole.completions(MAX_SPIN if with_levels else _HIGHEST_SPIN_WITHOUT_LEVELS)
    known = _known_rows(Knowledge.of(stored), states)
    places, ceiling = _places(stored, states, known)
    rows = pd.concat([known.assign(expected=known["mass"]), places], ignore_index=True)
    four = whole.flavour.is_tetraquark
    if max_mass is None:
        usual = rows["code"].map(lambda code: four or states[code].spin == 1)
        max_mass = rows["expected"][usual].min() + _DEFAULT_REACH[four]
    elif not max_mass <= ceiling:
        raise InputError(
            f"max-mass={max_mass:g} is beyond the model's levels, which are complete up to {ceiling:.0f} MeV"
        )
    if not (rows["expected"] <= max_mass).any():
        raise InputError(
            f'"{whole.flavour}" has no level under {max_mass:g} MeV; '
            f"the lightest is near {rows['expected'].min():.0f}"
        )
    rows = rows[rows["expected"] <= max_mass].sort_values("expected", ignore_index=True)
    numbers = cell_table(states[code] for code in rows["code"])
    status = np.where(rows["mass"].notna(), "known", "missing")
    table = pd.DataFrame(
        {"quarks": str(whole.flavour), **numbers, "level": rows["level"], "h": rows["h"], "status": status}
    )
    return predict(table.assign(**rows[["name", *_MEASURED]]), stored)
