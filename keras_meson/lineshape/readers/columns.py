"""Which column is which, from the header or, without one, from the numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keras_meson.errors import InputError, quoted
from keras_meson.lineshape.readers.points import COUNTS, plain

_DOWN, _UP = r"low|lo|lower|min|left|from|start", r"high|hi|upper|max|up|right|to|end"
_SIDE = re.compile(rf"\b({_DOWN}|{_UP}|down|dn|minus|plus)\b|(?:^|(?<=\s))[-+](?=\s|$)|[-+]$|^[-+]")
_ERROR = r"err|\bunc|\bstat\b|statistical|\bsys\b|\bsyst\b|systematic|±|\s[-+]$|^(d[ny]|ey[lh]?|sd|std)$"
# The first pattern that fits a heading gives its role.
_ROLES = {
    "other": r"^(unnamed.*|index|bin|id|no\.?|#|row|)$|^(mass|m|x|energy) ?(err|unc)|^(ex[lh]?|dx|dm)$",
    "error": _ERROR,
    "low": rf"(\b|^[mxe])({_DOWN})\b",
    "high": rf"(\b|^[mxe])({_UP})\b",
    "value": rf"value|{COUNTS}|content|density|cross.?sec|^(y|n|data|sig|xsec)\b|dn ?/",
    "width": r"^(bin ?)?width",
    "mass": r"mass|energy|sqrt|√|cent(re|er)|^(m|e|w|x|ecms?|minv)\b|[\[(] ?[kmgt]ev(?! ?(\*\*|\^) ?-)",
}
FORMS = "low,high,value,error or mass,value,error"


@dataclass(frozen=True)
class Columns:
    """Column numbers, from 0, with each error component's one or two columns under its name."""

    value: int
    errors: dict[str, list[int]]
    mass: int | None = None
    low: int | None = None
    high: int | None = None
    width: int | None = None

    @property
    def last(self) -> int:
        axes = (index or 0 for index in (self.mass, self.low, self.high, self.width))
        return max(self.value, *axes, *map(max, self.errors.values()))


def _words(heading: str) -> str:
    return plain(re.sub(r"(?<=[a-z])(?=(Low|High|Up|Down)\b)", " ", heading).replace("_", " "))


def role(heading: str) -> str | None:
    return next((name for name, pattern in _ROLES.items() if re.search(pattern, _words(heading))), None)


def is_header(cells: Sequence[str], most_unknown: int) -> bool:
    """Prose may hold a heading's words too, so only so many cells may have no role."""
    roles = [role(cell) for cell in cells if cell]
    telling = {"mass", "low", "value", "error"} & set(roles)
    return bool(telling) and len(set(roles)) > 1 and roles.count(None) <= most_unknown


def named_columns(name: str, header: Sequence[str]) -> Columns:
    found: dict[str | None, list[int]] = {kind: [] for kind in (*_ROLES, None)}
    for index, heading in enumerate(header):
        found[role(heading)].append(index)
    if found["low"] and 0 in found[None] and plain(header[0]) in plain(header[found["low"][0]]):
        found["mass"].insert(0, found[None].pop(0))  # HEPData writes X, X LOW, X HIGH.
    if not found["value"]:
        found["value"], found[None] = found[None], []
    if len(found["value"]) == 2 and not found["error"] and plain(header[found["value"][1]]) == "sigma":
        found["error"].append(found["value"].pop())
    found["error"] += [i for i in found[None] if plain(header[i]) in ("sigma", "σ")]
    for kind in ("value", "mass", "low", "high"):
        if len(found[kind]) > 1:
            first, second = (quoted(header[index]) for index in found[kind][:2])
            raise InputError(
                f'{name}: both {first} and {second} could be the "{kind}" column; name them {FORMS}'
            )
    if not found["value"] or len(found["low"]) != len(found["high"]) or not (found["mass"] or found["low"]):
        raise InputError(f"{name}: the header {quoted(','.join(header))} must name the columns {FORMS}")
    errors: dict[str, list[int]] = {}
    for index in found["error"]:
        errors.setdefault(" ".join(_SIDE.sub(" ", _words(header[index])).split()), []).append(index)
    edges = {kind: found[kind][0] for kind in ("mass", "low", "high", "width") if found[kind]}
    return Columns(value=found["value"][0], errors=errors, **edges)


def _are_edges(low: np.ndarray, high: np.ndarray) -> bool:
    """Judged by most rows, so that a wrong row is reported as such."""
    order = np.argsort(low)
    low, high = low[order], high[order]
    return bool(np.mean((low[:-1] <= high[:-1]) & (high[:-1] <= low[1:] + 0.02 * np.diff(low))) > 0.6)


def unnamed_columns(name: str, numbers: np.ndarray) -> Columns:
    """Edges, or a mass, or both; then the value; then one error, or the errors down and up."""
    count = numbers.shape[1]
    if len(numbers) < 2 or count < 2:
        raise InputError(f"{name} has too few rows or columns to be a spectrum; it needs {FORMS}")
    edges = {"mass": 0}
    if count > 2 and _are_edges(numbers[:, 0], numbers[:, 1]):
        edges = {"low": 0, "high": 1}
    elif count > 3 and _are_edges(numbers[:, 1], numbers[:, 2]):
        edges = {"mass": 0, "low": 1, "high": 2}
    errors = list(range(len(edges) + 1, count))
    sizes = np.nansum(np.abs(numbers[:, errors]), axis=0)
    if len(errors) > 2 or (len(errors) == 2 and sizes.max() > 2 * sizes.min()):
        raise InputError(f"{name}: its {count} columns are ambiguous; add a header such as {FORMS}")
    return Columns(value=len(edges), errors={"error": errors} if errors else {}, **edges)
