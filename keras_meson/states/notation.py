"""Quantum numbers as people write them."""

import re
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from keras_meson.errors import InputError, quoted
from keras_meson.files.numbers import BLANKS, parse_number
from keras_meson.states.flavour import parse_flavour
from keras_meson.states.state import State

_SIGNS = {"+": 1, "+1": 1, "1": 1, "-": -1, "-1": -1, "0": 0}


def _clean(text: str) -> str:
    return re.sub(r"[\s{}^$()']", "", text.lower()).replace("−", "-").replace("–", "-").replace("½", "1/2")


def _half_integer(name: str, text: str) -> float | None:
    cell = _clean(text)
    if cell == "?" or cell in BLANKS:
        return None
    try:
        value = parse_number(cell[:-2]) / 2 if cell.endswith("/2") else parse_number(cell, ",")
    except InputError:
        value = -1
    if not value >= 0 or (2 * value) % 1:
        raise InputError(f"{name}={quoted(text)} must be 0, 1/2, 1 and so on, or ? if undetermined")
    return value


def _spin(text: str) -> int | None:
    spin = _half_integer("J", text)
    if spin is not None and spin % 1:
        raise InputError(f"J={quoted(text)} is half-integer, and a meson's spin is an integer")
    return None if spin is None else int(spin)


def _sign(name: str, text: str) -> int | None:
    cell = re.sub(r"(?<=\d)[.,]0+$", "", _clean(text))
    if cell in _SIGNS and (cell != "0" or name != "P"):
        return _SIGNS[cell]
    if cell == "?" or cell in BLANKS:
        return None
    raise InputError(f"{name}={quoted(text)} must be +, -, 1 or -1, or ? if undetermined")


def parse_jpc(text: str) -> tuple[int | None, int | None, int | None]:
    """J, P and C from `1--`, `0+`, `??+` or `1^{-+}`; None for each that is not given."""
    cell = _clean(text).replace("—", "--")
    match = re.fullmatch(r"(\?|[0-9]{1,3}(?:[/.,][0-9])?)([-+?]?)([-+?]?)", cell or "?")
    if not match:
        raise InputError(f"jpc={quoted(text)} must be J, then P, then C if any, such as 1--, 0+ or ??+")
    return _spin(match[1]), _sign("P", match[2]), _sign("C", match[3])


@lru_cache(maxsize=2**16)
def parse_state(
    quarks: str, isospin: str = "", spin: str = "", parity: str = "", c: str = "", g: str = "", jpc: str = ""
) -> State:
    """A state from the cells of a table's row."""
    flavour = parse_flavour(quarks)
    apart = (_spin(spin), _sign("P", parity), _sign("C", c) or None)
    merged = []
    for name, one, other in zip("JPC", apart, parse_jpc(jpc), strict=True):
        if None not in (one, other) and one != other:
            raise InputError(f"{name}={one} contradicts jpc={quoted(jpc)}")
        merged.append(other if one is None else one)
    return State(flavour, _half_integer("I", isospin), merged[0], merged[1], merged[2], _sign("G", g))


def cells(state: State) -> dict[str, object]:
    """I, J, P, C and G as a table holds them: a number, `?` if undetermined, None if inapplicable."""
    isospin = state.isospin if state.isospin is None or state.isospin % 1 else int(state.isospin)
    numbers = {"I": isospin, "J": state.spin}
    signs = {"P": state.parity, "C": state.own_c, "G": state.g}
    return {name: "?" if value is None else value for name, value in numbers.items()} | {
        name: "?" if value is None else value or None for name, value in signs.items()
    }


def cell_table(states: Iterable[State], index: pd.Index | None = None) -> pd.DataFrame:
    """The `cells` of each state, as the columns I, J, P, C and G."""
    return pd.DataFrame([cells(state) for state in states], index, dtype=object)
