"""Predicted against measured."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from keras_meson.report.figure import figure
from keras_meson.states.columns import TARGETS
from keras_meson.states.state import SECTORS


def _panel(axes: Axes, rows: pd.DataFrame, target: str) -> None:
    for index, (sector, marker) in enumerate(zip(SECTORS, "os^D", strict=True)):
        part = rows[rows["sector"] == sector]
        value = part[f"{target}_pred"]
        bars = [value - part[f"{target}_lo68"], part[f"{target}_hi68"] - value]
        style = {"ms": 3.5, "elinewidth": 0.6, "alpha": 0.8, "color": f"C{index}"}
        axes.errorbar(part[target], value, bars, fmt=marker, label=sector, **style)  # type: ignore[arg-type]
    values = rows[[target, f"{target}_pred"]].to_numpy()
    ends = (values.min() / 1.5, values.max() * 1.5)
    axes.plot(ends, ends, color="grey", lw=0.8, zorder=0)
    axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends)
    axes.set(xlabel=f"Measured {target} [MeV]", ylabel=f"Held-out predicted {target} [MeV]")


def plot_accuracy(predictions: pd.DataFrame, path: Path | str) -> None:
    """One row of panels for each approach, from the first fold assignment, with 68% intervals."""
    runs = predictions[predictions["repeat"] == 0].groupby("approach", sort=False)
    with figure(path, 14, 4.6 * len(runs)) as canvas:
        for (name, run), panels in zip(runs, canvas.subplots(len(runs), 3, squeeze=False), strict=True):
            mass, width = (
                run.dropna(subset=f"{target}_pull").drop_duplicates("family") for target in TARGETS
            )
            views = [
                (mass, "mass", ""),
                (width, "width", ""),
                (width[width["width"] > 1], "width", ", over 1 MeV"),
            ]
            for axes, (rows, target, detail) in zip(panels, views, strict=True):
                if rows.empty:
                    axes.remove()
                    continue
                _panel(axes, rows, target)
                axes.set_title(f"{name}: {target}{detail}")
                axes.legend(loc="best")
