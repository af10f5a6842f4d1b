"""One look for every plot, and saving it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
import mplhep
from matplotlib.figure import Figure

from keras_meson.files.atomic import replacing
from keras_meson.report.latex import formula

_STYLE = {
    "font.family": "DejaVu Sans",
    "mathtext.fontset": "dejavusans",
    "mathtext.default": "it",
    "font.size": 11,
    "axes.labelsize": 12,
    "axes.titlesize": 12,
    "axes.linewidth": 1,
    "legend.fontsize": 10,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "xtick.major.size": 6,
    "ytick.major.size": 6,
    "xtick.minor.size": 3,
    "ytick.minor.size": 3,
    "savefig.dpi": 150,
}


def particle_label(text: str) -> str:
    """A particle's name or quark content as a formula; any other text exactly as it stands."""
    return formula(text) or text.replace("$", r"\$")


@contextmanager
def figure(path: Path | str, width: float = 7, height: float = 5) -> Iterator[Figure]:
    """A figure, its size in inches, saved on leaving the block in the format that `path` ends with."""
    with matplotlib.style.context([mplhep.style.ROOT, _STYLE]):
        canvas = Figure(figsize=(width, height), layout="constrained")
        yield canvas
        with replacing(path) as scratch:
            canvas.savefig(scratch)
