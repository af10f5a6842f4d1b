from pathlib import Path
from typing import Any

import click
from keras_meson.cli import options


@click.command()
@click.option(
    "--approach", "approaches", type=options.APPROACH, multiple=True, default=["physics"], help="Repeatable."
)
@click.option(
    "--split", type=click.Choice(["family", "frontier", "row"]), default="family", help="What to hold out."
)
@click.option(
    "--task", type=click.Choice(["properties", "identify"]), default="properties", help="What to score."
)
@click.option("--folds", type=click.IntRange(2, 1000), default=10, help="Folds in each assignment.")
@click.option("--repeats", type=click.IntRange(1, 100), default=3, help="Fold assignments to average over.")
@click.option(
    "--predictions", type=options.FILE, callback=options.writable, help="Save each state's held-out result."
)
@options.training
@options.plot
@options.report
def command(
    task: str,
    predictions: Path | None,
    plot: Path | None,
    style: str | None,
    output: Path | None,
    **settings: Any,
) -> None:
    """Score models on states that they never saw."""
    from keras_meson.report.tables import choose_format, write_report
    from keras_meson.states.shipped import EDITION
    from keras_meson.studies.evaluate import evaluate
    from keras_meson.studies.identification_scores import evaluate_identification
    from keras_meson.training.cluster import is_chief

    result = (evaluate_identification if task == "identify" else evaluate)(**settings)
    if not is_chief():
        return
    if predictions:
        write_report(
            result.predictions, choose_format(None, predictions).replace("table", "csv"), predictions
        )
    if plot:
        from keras_meson.report.accuracy_plot import plot_accuracy
        from keras_meson.report.identification_plot import plot_identification

        (plot_identification if task == "identify" else plot_accuracy)(result.predictions, plot)
    source = f"{settings['data'] or 'PDG ' + EDITION}; seed {settings['seed']}"
    title = "Furthest from their held-out predictions (pull: in units of the 68% interval)"
    more = {title: result.outliers} if len(result.outliers) else None
    write_report(result.scores, style, output, source=source, more=more)
