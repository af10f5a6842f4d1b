"""Errors and coverage of held-out predictions. Each family counts once, and no outlier is dropped."""

import numpy as np
import pandas as pd

from keras_meson.states.columns import TARGETS
from keras_meson.states.rows import per_state
from keras_meson.states.state import SECTORS


def has_value(table: pd.DataFrame, target: str) -> pd.Series:
    """The rows with a value to learn from: a measurement or a range, never a limit, and a mass beside it."""
    return table[f"{target}_kind"].isin(["measured", "range"]) & table["mass"].notna()


def scorable(table: pd.DataFrame, target: str) -> pd.Series:
    """The real rows with a value and a J^PC. Without one there is no `h`, and so no question to ask."""
    return has_value(table, target) & per_state(table, lambda s: s.has_jpc) & (table["synthetic"] == 0)


def pulls(table: pd.DataFrame, target: str) -> pd.Series:
    """Measured minus predicted, in logarithms and in units of that side's 68% interval."""
    offset = np.log(table[target] / table[f"{target}_pred"])
    edge = table[f"{target}_hi68"].where(offset > 0, table[f"{target}_lo68"])
    return offset / np.log(edge / table[f"{target}_pred"]).abs().clip(lower=1e-9)


def family_errors(table: pd.DataFrame, target: str) -> pd.DataFrame:
    """Each family's errors, averaged over its rows. `table` holds measured and predicted columns."""
    rows = table[scorable(table, target) & table[f"{target}_pred"].notna()]
    measured, predicted = rows[target], rows[f"{target}_pred"]
    low, high = rows[f"{target}_lo68"], rows[f"{target}_hi68"]
    in_mass = target == "mass"
    errors = pd.DataFrame(
        {
            "error": 100 * (predicted / measured - 1).abs()
            if in_mass
            else np.log10(predicted / measured).abs(),
            "mev": (predicted - measured).abs(),
            "in68": measured.between(low, high),
            "in95": measured.between(rows[f"{target}_lo95"], rows[f"{target}_hi95"]),
            "half": 50 * (high - low) / predicted if in_mass else np.log10(high / low) / 2,
            "half_mev": (high - low) / 2,
        }
    )
    sectors = pd.Series(per_state(rows, lambda state: state.sector), rows.index, "str")
    return errors.groupby(rows["family"]).mean().assign(sector=sectors.groupby(rows["family"]).first())


def summary(errors: pd.DataFrame, target: str) -> dict[str, float]:
    return {
        "families": len(errors),
        "mean_error": errors["error"].mean(),
        "median_error": errors["error"].median(),
        "mean_mev": errors["mev"].mean(),
        "median_mev": errors["mev"].median(),
        "within_factor2": np.nan if target == "mass" else 100 * (errors["error"] <= np.log10(2)).mean(),
        "coverage68": 100 * errors["in68"].mean(),
        "coverage95": 100 * errors["in95"].mean(),
        "half_width68": errors["half"].median(),
        "half_width68_mev": errors["half_mev"].median(),
    }


def score(table: pd.DataFrame) -> pd.DataFrame:
    """Scores overall and by sector. Errors are in percent for the mass, and in log10 for the width."""
    records = []
    for target in TARGETS:
        errors = family_errors(table, target)
        for sector in ("all", *SECTORS):
            part = errors if sector == "all" else errors[errors["sector"] == sector]
            if len(part):
                unit = "%" if target == "mass" else "log10"
                records.append({"target": target, "sector": sector, "unit": unit, **summary(part, target)})
    return pd.DataFrame(records)
