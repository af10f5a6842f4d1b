"""The level diagram: J^PC columns, measured states, predicted bands and decay thresholds."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from keras_meson.report.figure import figure, particle_label
from keras_meson.states.channels import channels
from keras_meson.states.levels import EXTRA
from keras_meson.states.names import without_charge
from keras_meson.states.notation import parse_state
from keras_meson.states.state import SIGNS, State, fraction

_COLOURS = {"known": "#5790fc", "missing": "#f89c20"}
_BACKING = {"facecolor": "white", "alpha": 0.55, "pad": 0, "linewidth": 0}
_N_THRESHOLDS = 6
_HIGHEST_SPIN = 3


def _spread_out(heights: np.ndarray, gap: float) -> np.ndarray:
    """Sorted label heights, each pushed up until it clears the one under it."""
    steps = gap * np.arange(len(heights))
    return np.maximum.accumulate(heights - steps) + steps


def _thresholds(axes: Axes, states: list[State], gap: float) -> None:
    low, high = axes.get_ylim()
    multiplets = {State(state.flavour.multiplet, state.isospin, c=state.c) for state in states}
    found = {
        (c.a.mass + c.b.mass, c.a.family, c.b.family) for m in multiplets for c in channels(m) if c.is_ground
    }
    shown = sorted(item for item in found if low < item[0] < high)[:_N_THRESHOLDS]
    for (mass, *names), height in zip(
        shown, _spread_out(np.array([item[0] for item in shown]), gap), strict=True
    ):
        axes.axhline(mass, color="grey", ls="--", lw=0.7, zorder=0)
        text = " ".join(map(particle_label, names))
        axes.text(
            1.008,
            height,
            text,
            transform=axes.get_yaxis_transform(),
            va="center",
            fontsize=9,
            color="dimgrey",
        )


def _panel(axes: Axes, rows: pd.DataFrame) -> None:
    towers = sorted(set(rows["state"]), key=lambda s: (s.is_spin_exotic, s.spin, s.parity, -s.c))
    ends = pd.concat([rows["mass_lo68"], rows["mass_hi68"], rows["mass"]])
    margin = 0.05 * (ends.max() - ends.min())
    axes.set(
        xlim=(-0.6, len(towers) - 0.4),
        ylim=(ends.min() - margin, ends.max() + 2.5 * margin),
        ylabel="Mass [MeV]",
    )
    gap = 0.5 * margin
    for x, tower in enumerate(towers):
        own = (
            rows[rows["state"] == tower]
            .assign(top=lambda t: t["mass"].fillna(t["mass_pred"]))
            .sort_values("top")
        )
        for row, height in zip(own.itertuples(), _spread_out(own["top"].to_numpy(), gap), strict=True):
            colour = _COLOURS[row.status]
            if row.level != EXTRA:
                axes.fill_between(
                    [x - 0.4, x + 0.4], row.mass_lo68, row.mass_hi68, color=colour, alpha=0.35, lw=0
                )
                axes.hlines(row.mass_pred, x - 0.4, x + 0.4, color=colour, lw=1)
            label = particle_label(without_charge(row.name)) if row.status == "known" else row.level
            axes.hlines(row.mass, x - 0.3, x + 0.3, color="black", lw=1.8)
            axes.text(x, height + gap / 8, label, ha="center", va="bottom", fontsize=8, bbox=_BACKING)
    axes.set_xticks(range(len(towers)), [f"${s.spin}^{{{SIGNS[s.parity]}{SIGNS[s.c]}}}$" for s in towers])
    axes.tick_params(axis="x", which="both", length=0)
    axes.set_title(f"{particle_label(str(towers[0].flavour))},  $I = {fraction(towers[0].isospin)}$")
    _thresholds(axes, towers, gap)


def plot_spectrum(table: pd.DataFrame, path: Path | str) -> None:
    """Draw the result of `spectrum`, one panel for each isospin, up to J = 3 or the highest known spin."""
    texts = table[["quarks", "I", "J", "P", "C", "G"]].astype("str").fillna("")
    table = table.assign(state=[parse_state(*row) for row in texts.to_numpy().tolist()])
    spins = table["J"].astype(int)
    highest = max([_HIGHEST_SPIN, spins.min(), *spins[table["status"] == "known"]])
    panels = table[spins <= highest].groupby("I")
    with figure(path, max(7, 2 + 0.7 * panels["state"].nunique().max()), 7.5 * len(panels)) as canvas:
        for axes, (_, rows) in zip(canvas.subplots(len(panels), squeeze=False)[:, 0], panels, strict=True):
            _panel(axes, rows)
        keys: list[Artist] = [Line2D([], [], color="black", lw=1.8, label="measured")]
        keys += [
            Patch(color=colour, alpha=0.5, label=f"predicted (68%), {status}")
            for status, colour in _COLOURS.items()
        ]
        keys += [Line2D([], [], color="grey", ls="--", lw=0.7, label="threshold")]
        canvas.legend(handles=keys, loc="outside lower center", ncols=4, fontsize=9)
