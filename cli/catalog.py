from pathlib import Path

import click
from keras_meson.cli import options


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@options.report
def command(names: tuple[str, ...], style: str | None, output: Path | None) -> None:
    """List the PDG's mesons, or look some up by name."""
    from keras_meson.report.tables import write_report
    from keras_meson.states.catalog import catalog
    from keras_meson.states.shipped import EDITION

    write_report(catalog(*names), style, output, source=f"PDG {EDITION}", hidden=("charge", "I3", "mcid"))
