"""Figs. 4 to 7 and 10 to 16 of Tong et al., arXiv:2509.17093."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from keras_meson.report.figure import figure, particle_label
from keras_meson.states.rows import per_state
from keras_meson.states.state import State

_SPECTRA = (
    *("isovector", "strange", "isoscalar", "charmonium"),
    *("charmed", "bottom", "bottomonium", "tetraquarks"),
)


def plot_fit(rows: pd.DataFrame, path: Path) -> None:
    """`reproduced` against `width`, and the relative errors, by `role`."""
    with figure(path, 11, 5) as canvas:
        left, right = canvas.subplots(1, 2)
        for (role, part), marker in zip(rows.groupby("role", sort=False), ".sD", strict=False):
            measured = np.log(part["width"])
            left.plot(measured, np.log(part["reproduced"]), marker, ms=4, label=role)
            right.plot(measured, 100 * (part["reproduced"] / part["width"] - 1).abs(), marker, ms=4)
        left.axline((0, 0), slope=1, color="grey", lw=0.8, zorder=0)
        right.axhline(48, color="grey", ls="--", lw=0.8, label="the paper's outlier rule")
        xlabel = r"Measured $\ln(\Gamma / \mathrm{MeV})$"
        left.set(xlabel=xlabel, ylabel=r"Predicted $\ln(\Gamma / \mathrm{MeV})$")
        right.set(xlabel=xlabel, ylabel="Relative error [%]", yscale="log")
        for axes in (left, right):
            axes.legend(loc="upper left")


def _spectrum(state: State) -> str:
    quarks = state.flavour.quarks + state.flavour.antiquarks
    if state.flavour.is_tetraquark:
        return "tetraquarks"
    for quark, names in (("b", ("bottom", "bottomonium")), ("c", ("charmed", "charmonium"))):
        if quark in quarks:
            return names[quarks.count(quark) - 1]
    return "strange" if quarks.count("s") == 1 else "isovector" if state.isospin else "isoscalar"


def plot_spectra(known: pd.DataFrame, unseen: pd.DataFrame, path: Path) -> None:
    """The width against the mass in each sector: measured, `reproduced`, and for levels not yet seen."""
    limit = known["width_kind"] == "upper_limit"
    series: dict[str, tuple[pd.DataFrame, str, dict[str, Any]]] = {
        "measured": (known[~limit], "width", {"marker": "o", "mfc": "none", "color": "black", "mew": 0.6}),
        "upper limit": (known[limit], "width", {"marker": "v", "mfc": "none", "color": "black", "mew": 0.6}),
        "predicted": (known[known["width"].notna()], "reproduced", {"marker": ".", "color": "C0"}),
        "predicted, unmeasured": (known[known["width"].isna()], "reproduced", {"marker": "s", "color": "C2"}),
        "predicted, unseen level": (unseen, "reproduced", {"marker": "D", "color": "C1"}),
    }
    with figure(path, 15, 8) as canvas:
        for axes, name in zip(canvas.subplots(2, 4).flat, _SPECTRA, strict=True):
            for label, (table, column, style) in series.items():
                rows = table[per_state(table, _spectrum) == name]
                axes.plot(rows["mass"], rows[column], ls="", ms=5, label=label, **style)
            axes.set_yscale("log")
            axes.set(title=name, xlabel="Mass [MeV]", ylabel="Width [MeV]")
        canvas.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(series))


def plot_flavours(entries: pd.DataFrame, path: Path) -> None:
    """Each state's `reproduced` width under each quark content, beside the measured one."""
    place, names = pd.factorize(entries["state"])
    with figure(path, 8, 5) as canvas:
        axes = canvas.subplots()
        axes.hlines(entries["width"], place - 0.35, place + 0.35, color="black", lw=1, label="measured")
        for index, (quarks, marker) in enumerate(zip(entries["quarks"].unique(), ">^v<", strict=True)):
            own = (entries["quarks"] == quarks).to_numpy()
            x = place[own] + 0.15 * (index - 1.5)
            axes.plot(x, entries["reproduced"][own], marker, label=particle_label(quarks))
        axes.set_xticks(range(len(names)), [particle_label(name) for name in names])
        axes.tick_params(axis="x", which="minor", length=0)
        axes.set(yscale="log", ylabel="Width [MeV]")
        axes.legend()
