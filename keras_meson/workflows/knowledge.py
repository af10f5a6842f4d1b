"""What a model knows of: the states it trained on, and the catalog's for the rest."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from keras_meson.states.columns import CATALOG_COLUMNS, STATE
from keras_meson.states.names import NameIndex, catalog_index
from keras_meson.states.notation import cell_table
from keras_meson.states.rows import per_state
from keras_meson.states.shipped import catalog_table, read_trusted
from keras_meson.states.towers import Towers, catalog_states, tower_keys, with_states
from keras_meson.store.card import Card
from keras_meson.store.folder import StoredModel

STATES_FILE = "states.csv"


def coverage(table: pd.DataFrame) -> Card:
    """For the card: the ranks trained on in each tower, and each flavour's range of masses and spins."""
    rows = table[table["mass"].notna() & (table["synthetic"] == 0)]
    ranks = rows["h"].dropna().groupby(pd.Series(tower_keys(rows), rows.index))
    numbers = rows[["mass"]].assign(spin=per_state(rows, lambda state: state.spin or 0))
    flavours = numbers.groupby(per_state(rows, lambda state: str(state.flavour.multiplet)))
    return {
        "towers": {tower: sorted(map(int, set(h))) for tower, h in ranks},
        "flavours": {
            name: [*part["mass"].agg(["min", "max"]), int(part["spin"].max())] for name, part in flavours
        },
    }


def states_file(table: pd.DataFrame) -> bytes:
    """The real rows of a checked table in the catalog's format, to store in a model folder."""
    rows = table[table["synthetic"] == 0].reset_index(drop=True)
    numbers = cell_table(rows[STATE])
    return rows.assign(**numbers).reindex(columns=CATALOG_COLUMNS).to_csv(index=False).encode()


@dataclass(frozen=True)
class Knowledge:
    """`own` holds the states that a model trained on, where they are not the catalog's."""

    own: pd.DataFrame | None = None

    @classmethod
    def of(cls, model: StoredModel) -> "Knowledge":
        return cls(read_trusted(model.path / STATES_FILE) if STATES_FILE in model.card["files"] else None)

    @cached_property
    def index(self) -> NameIndex:
        if self.own is None:
            return catalog_index()
        others = catalog_table()[~catalog_table()["family"].isin(self.own["family"])]
        return NameIndex(pd.concat([self.own, others], ignore_index=True))

    @cached_property
    def states(self) -> pd.DataFrame:
        return (
            catalog_states()
            if self.own is None
            else with_states(self.index.table).assign(synthetic=0, level="")
        )

    @cached_property
    def towers(self) -> Towers:
        return Towers(self.states)
