"""Loss curves, and a paper's entries against their measurements."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from keras_meson.report.figure import figure
from keras_meson.states.columns import TARGETS

_SERIES = {"published": "o", "reproduced": "s", "default": "^"}


def plot_losses(
    curves: Mapping[str, pd.Series], path: Path, xlabel: str, ylabel: str, scale: str = "log"
) -> None:
    with figure(path) as canvas:
        axes = canvas.subplots()
        for label, curve in curves.items():
            axes.plot(curve.index, curve, label=label, marker="." if len(curve) < 20 else None)
        axes.set(xlabel=xlabel, ylabel=ylabel, yscale=scale)
        axes.legend()


def plot_entries(result: pd.DataFrame, path: Path) -> None:
    """One row of panels for each model: every entry that has a measurement, with the members' spread."""
    rows = result[result["measured_kind"].isin(["measured", "range"]) & (result["note"] == "")]
    models = rows.groupby("model")
    with figure(path, 11, 4.6 * len(models)) as canvas:
        for (model, own), panels in zip(models, canvas.subplots(len(models), 2, squeeze=False), strict=True):
            for axes, target in zip(panels, TARGETS, strict=True):
                part = own[own["quantity"] == target]
                for name, marker in _SERIES.items():
                    spread = part.get(f"{name}_spread")
                    style = {"fmt": marker, "ms": 5, "elinewidth": 0.8, "alpha": 0.8, "label": name}
                    axes.errorbar(part["measured"], part[name], spread, **style)
                ends = (part["measured"].min() / 2, part["measured"].max() * 2.5)
                axes.plot(ends, ends, color="grey", lw=0.8, zorder=0)
                axes.set(xscale="log", yscale="log", title=f"{model}: {target}")
                axes.set(xlabel=f"Measured {target} [MeV]", ylabel=f"Predicted {target} [MeV]")
                axes.tick_params(which="minor", labelbottom=False, labelleft=False)
        canvas.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=len(_SERIES))
