"""The catalog of the mesons that the Particle Data Group lists."""

import pandas as pd

from keras_meson.states.names import find_states
from keras_meson.states.shipped import catalog_table


def catalog(*names: str) -> pd.DataFrame:
    """Every listed meson, one row for each charge state; or the rows for `names`, in any common spelling."""
    table = pd.concat(map(find_states, names)) if names else catalog_table()
    return table.reset_index(drop=True)
