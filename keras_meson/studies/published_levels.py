"""The levels of Godfrey and Isgur that no listed meson fills."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from keras_meson.states.shipped import read_data
from keras_meson.states.table import check_table
from keras_meson.states.towers import catalog_states, tower_keys

# Each sector's isospin and charge states.
_SECTORS = {
    "isovector": ("1", ("u d~", "n n~", "d u~")),
    "isoscalar": ("0", ("n n~",)),
    "hidden_strange": ("0", ("s s~",)),
    "strange": ("1/2", ("u s~", "d s~", "s u~", "s d~")),
    "charmed": ("1/2", ("c u~", "c d~", "u c~", "d c~")),
    "charmed_strange": ("0", ("c s~", "s c~")),
    "charmonium": ("0", ("c c~",)),
    "bottom_light": ("1/2", ("u b~", "d b~", "b u~", "b d~")),
    "bottom_strange": ("0", ("s b~", "b s~")),
    "bottom_charm": ("0", ("c b~", "b c~")),
    "bottomonium": ("0", ("b b~",)),
}
_FURTHEST_MATCH = 200.0  # MeV


def _all_levels() -> pd.DataFrame:
    levels = read_data("published/godfrey_isgur_levels.csv")
    # Of two isoscalar levels with one label, the heavier is mostly s s~.
    levels["sector"] = levels["sector"].mask(levels.duplicated(["sector", "label"]), "hidden_strange")
    levels = levels.assign(
        name=levels["label"],
        family=levels["sector"] + " " + levels["label"],
        I=[_SECTORS[sector][0] for sector in levels["sector"]],
        quarks=[_SECTORS[sector][1] for sector in levels["sector"]],
        mass=levels["mass_MeV"],
    )
    columns = ["name", "family", "quarks", "I", "J", "P", "C", "mass"]
    return check_table(levels[columns].explode("quarks", ignore_index=True), "the Godfrey-Isgur levels")[0]


@cache
def unseen_levels() -> pd.DataFrame:
    """A checked table of every charge state of each level that is left over.

    In each tower, levels and listed families are paired one to one by mass, at most 200 MeV apart.
    """
    levels, known = _all_levels(), catalog_states().dropna(subset="mass")
    known_towers, seen = tower_keys(known), []
    for tower, rows in levels.groupby(tower_keys(levels)):
        calculated = rows.groupby("family")["mass"].first()
        measured = known[known_towers == tower].groupby("family")["mass"].mean()
        gaps = np.abs(calculated.to_numpy()[:, None] - measured.to_numpy()).clip(max=_FURTHEST_MATCH)
        level, family = linear_sum_assignment(gaps)
        seen += list(calculated.index[level[gaps[level, family] < _FURTHEST_MATCH]])
    return levels[~levels["family"].isin(seen)].reset_index(drop=True)
