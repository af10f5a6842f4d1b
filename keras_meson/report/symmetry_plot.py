"""Widths of antiparticles and of isospin partners, as in Figs. 8 and 9 of arXiv:2509.17093."""

from pathlib import Path

import numpy as np
import pandas as pd

from keras_meson.report.figure import figure

_VIEWS = {
    "antiparticle_width": ("Charge conjugation", r"\Gamma_\mathrm{antiparticle}"),
    "multiplet_width": ("Isospin", r"\langle\Gamma\rangle_I"),
}
_STYLES = {
    "known": {"marker": "o", "color": "C0", "label": "known"},
    "unseen": {"marker": "D", "facecolor": "none", "edgecolor": "C1", "label": "unseen Godfrey-Isgur levels"},
}


def plot_symmetry(states: pd.DataFrame, path: Path | str) -> None:
    """Each width against its partner's, and below it each term of A_C or A_I."""
    with figure(path, 11, 7.5) as canvas:
        panels = canvas.subplots(2, 2, sharex="col", height_ratios=(2.2, 1)).T
        for (upper, lower), (column, (title, symbol)) in zip(panels, _VIEWS.items(), strict=True):
            for name, rows in states.dropna(subset=column).groupby("states"):
                own, other = rows["width_pred"], rows[column]
                upper.scatter(np.log(other), np.log(own), s=18, **_STYLES[name])
                lower.scatter(np.log(other), 100 * (own - other) / (own + other), s=18, **_STYLES[name])
            upper.axline((0, 0), slope=1, color="grey", lw=0.8, zorder=0)
            upper.set(title=title, ylabel=r"$\ln(\Gamma / \mathrm{MeV})$")
            upper.legend(loc="upper left")
            lower.axhline(0, color="grey", lw=0.8, zorder=0)
            lower.set(xlabel=rf"$\ln({symbol} / \mathrm{{MeV}})$", ylabel=f"$A_{{{title[0]}i}}$ [%]")
