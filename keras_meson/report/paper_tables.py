"""The result of `reproduce`, cut into the paper's tables for reading."""

import pandas as pd


def titled_tables(result: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The first table, and the others by title, with each spread shown as ± on its value."""
    shown = result.copy()
    for name in ("published", "reproduced"):
        shown[f"{name}_err_lo"] = shown[f"{name}_err_hi"] = shown.pop(f"{name}_spread")
    tables = {}
    for title, rows in shown.groupby("table", sort=False):
        common = [name for name in ("model", "features", "quantity") if rows[name].nunique() == 1]
        details = ", ".join(filter(None, rows[common].iloc[0]))
        tables[f"{title} ({details})" if details else title] = rows.drop(columns=["table", *common])
    # The first table is printed without a title.
    first = tables.pop(next(iter(tables)))
    first.insert(0, "table", result["table"].iloc[0])
    return first, tables
