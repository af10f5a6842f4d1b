"""Labelled spectra as HDF5: one checksummed dataset for each field of `LabelledSpectra`."""

import io
from dataclasses import fields
from pathlib import Path

import numpy as np

from keras_meson.errors import InputError
from keras_meson.files.atomic import replacing
from keras_meson.lineshape.paper_spectra import GRIDS, MAX_SPECTRA, MIN_SPECTRA, LabelledSpectra

FORMAT_VERSION = 1
_NAMES = [field.name for field in fields(LabelledSpectra)]


def write_labelled(spectra: LabelledSpectra, path: Path | str) -> None:
    """The attribute `grid` of each spectrum's dataset holds its masses, in MeV from threshold 2."""
    import h5py

    content = io.BytesIO()  # HDF5 itself does not survive a full disk.
    with h5py.File(content, "w", libver=("v110", "v110")) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        for name in _NAMES:
            file.create_dataset(name, data=getattr(spectra, name), fletcher32=True, track_times=False)
        for name, grid in GRIDS.items():
            file[name].attrs["grid"] = grid
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())


def read_labelled(path: Path | str) -> LabelledSpectra:
    import h5py

    if not Path(path).is_file():
        raise InputError(f"cannot read {path}: No such file or directory")
    try:
        with h5py.File(path) as file:
            if (version := file.attrs["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}; upgrade meson-keras to read it")
            count = len(file["label"])
            if not MIN_SPECTRA <= count <= MAX_SPECTRA:
                raise InputError(
                    f"{path} holds {count:,} spectra; the limits are {MIN_SPECTRA} to {MAX_SPECTRA:,}"
                )
            for name in _NAMES:
                if file[name].shape != (shape := (count, *np.shape(GRIDS.get(name, 0)))):
                    raise InputError(f"{path}: {name} has the shape {file[name].shape}, not {shape}")
            columns = {name: file[name][()] for name in _NAMES}
            finite = all(np.isfinite(values).all() for values in columns.values())
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError):
        raise InputError(f"{path} is damaged, or is not an HDF5 file from `lineshape simulate`") from None
    if not finite:
        raise InputError(f"{path} holds a number that is not finite")
    labels, counts = np.unique(columns["label"], return_counts=True)
    if labels.tolist() != [0, 1] or counts.min() < 2:
        raise InputError(f"{path}: the labels must be 0 and 1, with at least two spectra of each")
    return LabelledSpectra(**columns)
