"""How high the true J^PC ranks, and whether the stated probabilities hold."""

from pathlib import Path

import numpy as np
import pandas as pd

from keras_meson.report.figure import figure


def plot_identification(outcomes: pd.DataFrame, path: Path | str) -> None:
    places = np.arange(1, 9)
    with figure(path, 11, 4.6) as canvas:
        ranks, reliability = canvas.subplots(1, 2)
        for (approach, evidence), own in outcomes.groupby(["approach", "evidence"], sort=False):
            ranks.plot(
                places,
                [100 * (own["rank"] <= k).mean() for k in places],
                "o-",
                label=f"{approach}: {evidence}",
            )
            bins = own.assign(right=own["rank"] == 1).groupby(
                (5 * own["best_probability"]).clip(upper=4).astype(int)
            )
            means = 100 * bins[["best_probability", "right"]].mean()[bins.size() >= 5]
            reliability.plot(means["best_probability"], means["right"], "o-")
        reliability.plot([0, 100], [0, 100], color="grey", lw=0.8, zorder=0)
        ranks.set(xlabel="Hypotheses kept", ylabel="True $J^{PC}$ among them [%]", ylim=(0, 100))
        reliability.set(
            xlabel="Probability of the best hypothesis [%]",
            ylabel="It is right [%]",
            xlim=(0, 100),
            ylim=(0, 100),
        )
        ranks.legend(loc="lower right")
