"""What the quark-model layer needs to know of each level of the grid."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from keras_meson.models.physics.quark_model import QUARK_MASSES, SHIFTS, SPREADS
from keras_meson.states.channels import Channel
from keras_meson.states.flavour import OCTET, SINGLET, Flavour
from keras_meson.states.grid import grid
from keras_meson.states.levels import N_RADIAL, N_SLOTS, Level, tower_levels
from keras_meson.states.state import State

_SHARES = dict(zip("nscb", np.eye(4), strict=True)) | {
    OCTET: [1 / 3, 2 / 3, 0, 0],
    SINGLET: [2 / 3, 1 / 3, 0, 0],
}
SPIN_FACTORS = ("spin_spin", "orbit1", "orbit2", "tensor")
# The strange quarks of each Goldstone boson, and whether it is the singlet.
_GOLDSTONES = {
    "n n~ 1(0-+)": (0, 0),
    "s n~ 1/2(0-)": (1, 0),
    "n n~ 0(0-+)": (4 / 3, 0),
    "s s~ 0(0-+)": (2 / 3, 1),
}
_GROUPS = ("light", "heavy_light", "heavy")
_START_MASS = dict(zip("nscb", (prior.start for prior in QUARK_MASSES.values()), strict=True))


def n_heavy(flavour: Flavour) -> int:
    return sum(quark in "cb" for quark in flavour.quarks + flavour.antiquarks)


def pair_flavours() -> dict[str, np.ndarray]:
    """Each q q~ flavour's two quarks, as shares of n, s, c and b."""
    pairs = [flavour for flavour in grid().flavours if not flavour.is_tetraquark]
    return {
        "heavier": np.array([_SHARES[flavour.quarks] for flavour in pairs], np.float32),
        "lighter": np.array([_SHARES[flavour.antiquarks] for flavour in pairs], np.float32),
    }


def _spin_factors(level: Level, spin: int) -> tuple[float, ...]:
    """The means of S1.S2, L.S1, L.S2 and the tensor operator S12."""
    L = level.orbital
    if level.spin is None:
        triplet = (L if level.primed else L + 1) / (2 * L + 1)
        light = L / 2 if level.primed else -(L + 1) / 2
        return triplet - 0.75, -triplet - light, light, 2 * triplet
    if level.spin == 0:
        return -0.75, 0, 0, 0
    half = (spin * (spin + 1) - L * (L + 1) - 2) / 4
    return 0.25, half, half, {1: -2 * L / (2 * L + 3), 0: 2, -1: -2 * (L + 1) / (2 * L - 1)}[spin - L]


def _pair_row(tower: State, level: Level) -> dict[str, Any]:
    spin, group = tower.spin or 0, _GROUPS[n_heavy(tower.flavour)]
    row = {"n": level.n, "orbital": level.orbital, "primed": level.primed, "group": group}
    if level.kind == "tetra":
        return row | {"scalar": 1, "scalar_strange": level.n_strange, "scatter_four_quark": 1}
    row |= {"flavour": grid().flavours.index(tower.flavour), "is_pair": 1}
    if level.kind == "hybrid":
        return row | {"gluon": 1, "scatter_four_quark": 1}
    s_wave = group != "heavy" and level.orbital == 1 and spin < 2 and not level.primed
    row |= dict(zip(SPIN_FACTORS, _spin_factors(level, spin), strict=True)) | {
        f"scatter_{group}": 1,
        "scatter_ground": level.name == "1S",
        "scatter_radial": level.n > 1 and group != "heavy",
        "scatter_s_wave": s_wave,
        "rotation": level.orbital * (group == "light"),
        "scalar_repulsion": group == "light" and spin == 0 and level.orbital == 1,
        "s_wave_pull": s_wave and group == "heavy_light",
    }
    if level.name == "1S" and tower.tower in _GOLDSTONES:
        row |= dict(zip(("goldstone_strange", "singlet"), _GOLDSTONES[tower.tower], strict=True))
        row |= {"goldstone": 1, "is_pair": 0, "scatter_ground": 0}
    return row


def _diquark_binding(tower: State) -> float:
    """1 for b b and 0 for c c, growing with the reduced mass, where the antiquarks can be a good diquark."""
    flavour = tower.flavour
    if set(flavour.quarks) - set("cb") or flavour.antiquarks not in ("nn", "sn") or tower.isospin == 1:
        return 0.0
    first, second = (_START_MASS[quark] for quark in flavour.quarks)
    return (2 * first * second / (first + second) - _START_MASS["c"]) / (_START_MASS["b"] - _START_MASS["c"])


def _four_quark_rows(tower: State, channels: list[Channel]) -> Iterator[dict[str, Any]]:
    """The thresholds of ground-state pairs, each with its orbital wave and its radial copies."""
    quarks, antiquarks = tower.flavour.quarks, tower.flavour.antiquarks
    net = sum(abs(quarks.count(q) - antiquarks.count(q)) for q in "scb")
    like_pair = bool(set(quarks) & set(antiquarks)) and (tower.isospin or 0) <= 1 - net / 2
    allowed = [
        (c, wave)
        for c in channels
        if c.is_ground and (wave := c.wave(tower.spin or 0, tower.parity or 0)) is not None
    ]
    # Chiral symmetry lets Goldstone bosons bind only in channels with the flavour of a q q~ pair.
    binding = [
        (c, wave)
        for c, wave in allowed
        if c.molecular and (like_pair or (not c.b.is_goldstone and not c.a.is_goldstone))
    ]
    orbital, radial = (SHIFTS[f"four_quark_{name}"].start for name in ("orbital", "radial"))
    ladder = sorted(
        (threshold + orbital * wave + radial * n, threshold, wave, n)
        for c, wave in binding or allowed or [(channels[0], (tower.spin or 0) + 2)]
        for threshold in [c.thresholds((tower.isospin or 0) % 1)[0] / 1000]
        for n in range(N_SLOTS)
    )
    bound = _diquark_binding(tower)
    for slot, (_, threshold, wave, n) in enumerate(ladder[:N_SLOTS]):
        yield {
            "n": min(n + 1, N_RADIAL),
            "group": "four_quark",
            "threshold": threshold,
            "four_quark": 1,
            "fully_heavy": n_heavy(tower.flavour) == 4,
            "four_quark_orbital": wave,
            "four_quark_radial": n,
            "diquark_binding": bound * (slot == 0 and wave == 0 and (tower.spin or 0) < 2),
            "scatter_four_quark": 1,
        }


@cache
def level_table() -> pd.DataFrame:
    """One row for each level, indexed by tower number * N_SLOTS + slot."""
    rows: dict[int, dict[str, Any]] = {}
    for number, tower in enumerate(grid().towers):
        channels = grid().channels_of(number)
        own: Any = (
            _four_quark_rows(tower, channels)
            if tower.flavour.is_tetraquark
            else (level and _pair_row(tower, level) for level in tower_levels(tower))
        )
        facts = {
            "tower": number,
            "spin": tower.spin,
            "parity": tower.parity,
            "c": tower.c,
            "isospin": tower.isospin,
        }
        facts["open_flavour"] = min(channel.a.mass + channel.b.mass for channel in channels) / 1000
        rows |= {number * N_SLOTS + slot: row | facts for slot, row in enumerate(own) if row}
    table = pd.DataFrame(list(rows.values()), index=list(rows))
    numbers = table.drop(columns="group").astype(float).fillna(0).assign(scatter_open=0.0)
    whole = dict.fromkeys(["tower", "flavour", "n", "orbital"], int)
    return numbers.astype(whole).assign(group=table["group"].astype("category"))


def layer_rows(levels: pd.DataFrame) -> dict[str, np.ndarray]:
    """The inputs of `QuarkModel` for rows of `level_table`, all but the wave functions."""
    columns = {
        "is_pair": "is_pair",
        "is_hybrid": "gluon",
        "threshold": "threshold",
        "spin_factors": list(SPIN_FACTORS),
        "goldstone": ["goldstone", "goldstone_strange", "singlet"],
        "shifts": list(SHIFTS),
        "spreads": list(SPREADS),
    }
    rows = {name: levels[own].to_numpy(np.float32, copy=True) for name, own in columns.items()}
    return rows | {name: shares[levels["flavour"]] for name, shares in pair_flavours().items()}
