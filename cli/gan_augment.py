from pathlib import Path
from typing import Any

import click
from keras_meson.cli import options


@click.command()
@options.data
@click.option("--factor", type=click.IntRange(2, 100), default=5, help="How many times as many rows in all.")
@options.seed
@click.option("--save-model", type=options.FOLDER, help="Keep the trained generator in this folder.")
@click.option("--model", metavar="DIR", help="Use a saved generator, and train none.")
@click.option("--epochs", type=int, help="Length of the generator's training.")
@options.force
@options.plot
@options.report
def command(style: str | None, output: Path | None, **settings: Any) -> None:
    """Enlarge a table of states with synthetic rows. Writes CSV, or HDF5 if -o ends in .h5."""
    from keras_meson.report.tables import choose_format, write_report
    from keras_meson.states.hdf5 import write_hdf5
    from keras_meson.states.reader import is_hdf5
    from keras_meson.training.cluster import is_chief
    from keras_meson.workflows.augment import gan_augment

    hdf5 = output if output and is_hdf5(output) else None
    if hdf5 and style:
        raise click.UsageError(f"--format {style} does not go with the HDF5 file {output}")
    table = gan_augment(**settings)
    if not is_chief():
        return
    if hdf5:
        write_hdf5(table, hdf5)
    else:
        write_report(table, style or choose_format(None, output).replace("table", "csv"), output)
