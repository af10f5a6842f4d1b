"""Output files that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from keras_meson.errors import MesonError


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def naming_failures(path: Path | str) -> Iterator[None]:
    """Turn a failed write into a message about the file the user asked for."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise MesonError(f"cannot write {path}: {cause}") from error


@contextmanager
def replacing(path: Path | str) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` if the block ends without an error."""
    path = Path(path)
    with naming_failures(path):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be renamed over.
            with tempfile.TemporaryDirectory() as folder:
                yield (scratch := Path(folder, path.name))
                with scratch.open("rb") as source, path.open("wb") as sink:
                    shutil.copyfileobj(source, sink)
            return
        target = path.resolve()
        scratch = target.with_name(f".{uuid4().hex[:12]}.partial{path.suffix}")
        try:
            yield scratch
            flush_to_disk(scratch)
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
