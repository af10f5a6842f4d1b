"""Near-threshold lineshapes: molecule or elementary state. All energies are in MeV."""

from importlib import import_module
from typing import Any

# Imported on first use, so that each command loads only what it needs.
_PUBLIC = {
    "classify": "classification",
    "Classification": "result",
    "plot_classification": "curves",
    "read_spectrum": "readers.source",
    "Spectrum": "spectrum",
    "poles": "pole_table",
    "threshold_parameters": "pole_table",
    "simulate_experiment": "pseudo_experiment",
    "write_experiment": "pseudo_experiment",
    "simulate": "paper_spectra",
    "LabelledSpectra": "paper_spectra",
    "write_labelled": "spectra_file",
    "read_labelled": "spectra_file",
    "fit": "paper_fit",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
