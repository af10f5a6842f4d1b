from pathlib import Path
from typing import Any

import click
from keras_meson.cli import options

_CATALOG_ONLY = ("family", "node", "charge", "I3", "exotic", "definition", "mcid")


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("-i", "--input", "source", type=options.FILE, help="A table of states; - is standard input.")
@click.option("--quarks", help='Quark content, such as "c s~" or "c c~ u d~".')
@click.option("--jpc", help="J, P and C, such as 1-- or 0+; ? for undetermined.")
@click.option("--isospin", "I", help="Such as 0 or 1/2. Averaged over where the quarks leave it open.")
@click.option("--mass", help="A measured mass, at which to predict the width.")
@click.option("--h", "h", help="Rank by mass in the tower, from 0. By default from --mass, else 0.")
@click.option("--level", help="A quark-model level such as 1D, in place of --h.")
@click.option("--explain", is_flag=True, help="Show the terms of the mass and the decay channels.")
@options.model
@options.report
def command(
    names: tuple[str, ...],
    source: Path | None,
    explain: bool,
    model: str,
    style: str | None,
    output: Path | None,
    **state: Any,
) -> None:
    """Predict masses and widths, with 68% and 95% intervals."""
    if sum(map(bool, (names, source, state["quarks"]))) != 1:
        raise click.UsageError('give names, or -i FILE, or --quarks "c s~" --jpc 2-; one of the three')
    if not state["quarks"] and (state["jpc"] or state["I"] or (source and any(state.values()))):
        raise click.UsageError("options that describe a state go with --quarks; a file has columns for them")
    if state["h"] and state["level"]:
        raise click.UsageError("give --h or --level, not both")
    from keras_meson.report.tables import choose_format, write_report
    from keras_meson.store.folder import load_model
    from keras_meson.workflows.predict import one_state, predict_chunks

    stored = load_model(model, "properties")
    states = source or one_state(names, **state)
    more = None
    if explain:
        from keras_meson.workflows.explain import explain as explained

        explanation = explained(states, stored)
        if choose_format(style, output) in ("csv", "json"):
            write_report(explanation.records(), style, output)
            return
        chunks: Any = explanation.predictions
        more = {"Terms of the mass and the width": explanation.terms, "Open channels": explanation.channels}
    else:
        chunks = predict_chunks(states, stored)
    write_report(chunks, style, output, source=stored.source, more=more, hidden=_CATALOG_ONLY)
