"""HDF5 files with a format version, written whole and refused when damaged."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_meson.errors import InputError
from keras_meson.files.atomic import replacing

FORMAT_VERSION = 1


@contextmanager
def writing_hdf5(path: Path | str) -> Iterator[Any]:
    import h5py

    content = io.BytesIO()  # HDF5 itself does not survive a full disk.
    with h5py.File(content, "w", libver=("v110", "v110")) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        yield file
    with replacing(path) as scratch:
        scratch.write_bytes(content.getbuffer())


@contextmanager
def reading_hdf5(path: Path | str, writer: str) -> Iterator[Any]:
    """The open file. `writer` is the command that makes such files, for the message."""
    import h5py

    if not Path(path).is_file():
        raise InputError(f"cannot read {path}: No such file or directory")
    try:
        with h5py.File(path) as file:
            if (version := file.attrs["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}; upgrade meson-keras to read it")
            yield file
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, AttributeError, ZeroDivisionError):
        raise InputError(f"{path} is damaged, or is not an HDF5 file from `{writer}`") from None
