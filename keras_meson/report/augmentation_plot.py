"""The original and the augmented table side by side, as in Fig. 2 of arXiv:2501.18562."""

from pathlib import Path

import numpy as np
import pandas as pd

from keras_meson.report.figure import figure
from keras_meson.states.encodings import ENCODINGS


def _correlations(table: pd.DataFrame) -> pd.DataFrame:
    encoding = ENCODINGS["A1:hgc"]
    labels = [rf"$\bar{{{name[0]}}}$" if "~" in name else f"${name}$" for name in encoding.columns]
    columns = pd.DataFrame(encoding.table_inputs(table, "mass")["features"], table.index, labels)
    widths = table["width"].where(table["width_kind"] != "upper_limit")
    return columns.assign(mass=table["mass"], width=widths).corr()


def plot_heatmaps(augmented: pd.DataFrame, path: Path | str) -> None:
    """Correlations between the columns of a checked table, without and with its synthetic rows."""
    tables = {"Original": augmented[augmented["synthetic"] == 0], "Augmented": augmented}
    with figure(path, 12, 5.8) as canvas:
        panels = canvas.subplots(1, 2)
        for axes, (title, table) in zip(panels, tables.items(), strict=True):
            correlations = _correlations(table)
            image = axes.imshow(correlations, cmap="RdBu_r", vmin=-1, vmax=1)
            axes.set_xticks(np.arange(len(correlations)), correlations.columns, rotation=90)
            axes.set_yticks(np.arange(len(correlations)), correlations.columns)
            axes.tick_params(which="both", length=0, pad=4)
            axes.set_title(f"{title}: {len(table):,} rows")
        canvas.colorbar(image, ax=panels, label="Correlation", shrink=0.85)
