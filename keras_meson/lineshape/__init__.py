"""Near-threshold lineshapes: molecule or elementary state. All energies are in MeV."""

from keras_meson.lazy import lazy_names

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
__getattr__, __dir__ = lazy_names(__name__, _PUBLIC)
