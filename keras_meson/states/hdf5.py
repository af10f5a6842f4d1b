"""A table of states as HDF5: one checksummed dataset for each column, in the group `states`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from keras_meson.errors import InputError
from keras_meson.files.atomic import replacing

FORMAT_VERSION = 1


def write_hdf5(table: pd.DataFrame, path: Path | str) -> None:
    import io

    import h5py

    content = io.BytesIO()  # HDF5 itself does not survive a full disk.
    with h5py.File(content, "w", libver=("v110", "v110")) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        group = file.create_group("states", track_order=True)
        for name, column in table.items():
            if column.dtype.kind in "fiu":
                values = column.to_numpy(float, na_value=np.nan)
            else:
                values = np.array([b"" if pd.isna(cell) else str(cell).encode() for cell in column])
            group.create_dataset(
                str(name).replace("/", "_"), data=values, fletcher32=True, compression="gzip"
            )
    with replacing(path) as scratch:
        scratch.write_bytes(content.getvalue())


def hdf5_chunks(path: Path, n_cells: int) -> Iterator[pd.DataFrame]:
    import h5py

    if not path.is_file():
        raise InputError(f"cannot read {path}: No such file or directory")
    try:
        with h5py.File(path) as file:
            version, group = file.attrs["format_version"], file["states"]
            if version > FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}; upgrade meson-keras to read it")
            step = n_cells // len(group)
            for start in range(0, len(group["quarks"]), step):
                parts = {name: dataset[start : start + step] for name, dataset in group.items()}
                chunk = pd.DataFrame(
                    {k: np.char.decode(v) if v.dtype.kind == "S" else v for k, v in parts.items()}
                )
                yield chunk.set_axis(chunk.index + start + 1)
    except InputError:
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError, ZeroDivisionError):
        raise InputError(f"{path} is damaged, or is not an HDF5 table of states from gan-augment") from None
