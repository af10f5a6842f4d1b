import shlex
from pathlib import Path
from typing import Any

import click
from keras_meson.cli import options


@click.command()
@click.option("--approach", type=options.APPROACH, default="physics", help="The model to train.")
@click.option("--out", type=options.FOLDER, help="The model folder. Default meson-models/APPROACH.")
@options.training
@options.resume
@options.force
@options.report
def command(style: str | None, output: Path | None, **settings: Any) -> None:
    """Train a model, and print its errors on held-out families."""
    from keras_meson.report.tables import choose_format, write_report
    from keras_meson.workflows.fit import fit

    result = fit(**settings)
    if result.model:
        write_report(result.scores, style, output, source=result.model.source)
        path = result.model.path
        folder = shlex.quote(str(path) if len(path.parts) > 1 else f"./{path}")
        beside_data = output is None and choose_format(style, output) != "table"
        click.echo(f'Use it with: meson-keras predict "psi(3770)" --model {folder}', err=beside_data)
