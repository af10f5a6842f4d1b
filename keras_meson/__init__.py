"""Meson masses, widths, quantum numbers and lineshapes. All energies are in MeV."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use, so that `meson-keras --help` loads neither pandas nor TensorFlow.
_PUBLIC = {
    "InputError": "errors",
    "MesonError": "errors",
    "catalog": "states.catalog",
    "read_states": "states.table",
    "features": "workflows.predict",
    "model_inputs": "workflows.predict",
    "load_model": "store.folder",
    "load_keras": "approaches.registry",
    "fit": "workflows.fit",
    "predict": "workflows.predict",
    "explain": "workflows.explain",
    "gan_augment": "workflows.augment",
    "evaluate": "studies.evaluate",
    "evaluate_identification": "studies.identification_scores",
    "identify": "studies.identify",
    "spectrum": "studies.spectrum",
    "symmetry": "studies.symmetry",
    "reproduce": "studies.reproduce",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
