"""The columns of a table of states, and the other headings people give them."""

import re

TARGETS = ("mass", "width")
QUANTUM_NUMBERS = ("I", "J", "P", "C", "G")
KINDS = ("measured", "range", "upper_limit", "none")
PREDICTED = ("pred", "lo68", "hi68", "lo95", "hi95")
# The column of parsed State objects in a checked table. It never reaches the output.
STATE = "_state"


def measurement_columns(target: str) -> list[str]:
    return [target, f"{target}_err_lo", f"{target}_err_hi", f"{target}_kind"]


CATALOG_COLUMNS = (
    "name",
    "quarks",
    *QUANTUM_NUMBERS,
    "h",
    *measurement_columns("mass"),
    *measurement_columns("width"),
    "family",
    "node",
    "charge",
    "I3",
    "exotic",
    "definition",
    "mcid",
)

_UNITS = {"ev": 1e-6, "kev": 1e-3, "mev": 1.0, "gev": 1e3}
_HEADINGS = {
    re.sub("_", "", column.lower()): column
    for column in (*CATALOG_COLUMNS, "jpc", "level", "synthetic", "mass_err", "width_err")
} | {
    "quark": "quarks",
    "quarkcontent": "quarks",
    "isospin": "I",
    "spin": "J",
    "parity": "P",
    "cparity": "C",
    "gparity": "G",
    "jp": "jpc",
    "masserror": "mass_err",
    "widtherror": "width_err",
}


def read_heading(heading: str) -> tuple[str, float]:
    """The column that `heading` means (itself, if it is none of ours) and its unit in MeV."""
    key = re.sub(r"[\s_^{}$()\[\]/-]", "", heading.lower())
    unit = re.fullmatch(r"((?:mass|width)(?:err(?:or|lo|hi)?)?)(?:in)?([kmg]?ev)(?:c[2²])?", key)
    if unit:
        return _HEADINGS[unit[1]], _UNITS[unit[2]]
    return _HEADINGS.get(key, heading.strip()), 1.0
