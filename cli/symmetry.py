from pathlib import Path

import click
from keras_meson.cli import options


@click.command()
@options.model
@options.plot
@options.report
def command(model: str, plot: Path | None, style: str | None, output: Path | None) -> None:
    """Measure how well a model's widths respect charge conjugation and isospin."""
    from keras_meson.report.tables import write_report
    from keras_meson.store.folder import load_model
    from keras_meson.studies.symmetry import symmetry

    stored = load_model(model, "properties")
    result = symmetry(stored)
    if plot:
        from keras_meson.report.symmetry_plot import plot_symmetry

        plot_symmetry(result.states, plot)
    write_report(result.coefficients, style, output, source=stored.source)
