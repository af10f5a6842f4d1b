"""The figures of docs/accuracy.md: `python benchmarks/accuracy.py [APPROACH ...] [--split frontier]`.

Beside `meson-keras evaluate`'s scores it gives those of some subsets, and of ExtraTrees on the same folds.
"""

import click
import numpy as np
import pandas as pd

from keras_meson import catalog, evaluate
from keras_meson.report.tables import write_report
from keras_meson.states.columns import PREDICTED, TARGETS
from keras_meson.states.encodings import ENCODINGS
from keras_meson.states.shipped import read_data
from keras_meson.states.towers import catalog_states, with_states
from keras_meson.studies.evaluate import assignments
from keras_meson.validation.scores import family_errors, scorable, summary


def extra_trees(split: str) -> pd.DataFrame:
    """Held-out predictions of ExtraTrees on the logarithms, from the physics model's raw inputs."""
    from sklearn.ensemble import ExtraTreesRegressor

    table, parts = catalog_states(), []
    for repeat, folds in enumerate(assignments(table, split, 10, 3, 0)):
        for fold in folds:
            test = table[fold.test].assign(repeat=repeat)
            for target in TARGETS:
                train = table[fold.train & scorable(table, target)]
                known, asked = (
                    np.nan_to_num(
                        np.column_stack(list(ENCODINGS["physics"].table_inputs(rows, target).values()))
                    )
                    for rows in (train, test)
                )
                forest = ExtraTreesRegressor(300, random_state=0).fit(known, np.log(train[target]))
                test[[f"{target}_{end}" for end in PREDICTED]] = np.nan
                test[f"{target}_pred"] = np.exp(forest.predict(asked))
            parts.append(test)
    return pd.concat(parts, ignore_index=True)


def subsets() -> dict[str, set[str]]:
    table = catalog_states()
    sector = pd.Series([state.sector for state in table["_state"]])
    open_flavour = table["quarks"].map(
        {"c c~": 2 * catalog("D0")["mass"][0], "b b~": 2 * catalog("B+")["mass"][0]}
    )
    return {
        "all": set(table["family"]),
        "q q~ with c or b": set(table["family"][sector.isin(["quarkonium", "open heavy flavour"])]),
        "quarkonia under open flavour": set(table["family"][table["mass"] < open_flavour]),
        "Godfrey-Isgur states": set(
            catalog(*read_data("published/godfrey_isgur_matched.csv")["name"])["family"]
        ),
    }


def subset_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    records = [
        {"target": target, "states": name, **summary(errors[errors.index.isin(families)], target)}
        for _, run in predictions.groupby("repeat")
        for target in TARGETS
        for errors in [family_errors(run, target)]
        for name, families in subsets().items()
        if target == "mass" or name == "all"
    ]
    return pd.DataFrame(records).groupby(["target", "states"], sort=False).mean().reset_index()


@click.command()
@click.argument("approaches", nargs=-1)
@click.option("--split", default="family")
def main(approaches: tuple[str, ...], split: str) -> None:
    for name in approaches or ("physics", "A1", "A2", "ExtraTrees"):
        more = {}
        if name == "ExtraTrees":
            predictions = extra_trees(split)
        else:
            result = evaluate(name, split=split)
            predictions = with_states(result.predictions).assign(synthetic=0)
            more = {"By sector": result.scores, "Outliers": result.outliers}
        hidden = () if more else ("coverage68", "coverage95")  # ExtraTrees has no intervals.
        write_report(subset_scores(predictions), source=f"{name}; {split} split", more=more, hidden=hidden)


if __name__ == "__main__":
    main()
