"""Finding a state under the many spellings of its name."""

import difflib
import re
from collections import defaultdict
from functools import cache, lru_cache

import pandas as pd

from keras_meson.errors import InputError, quoted
from keras_meson.states.shipped import catalog_table, read_data

_SYMBOLS = {"π": "pi", "η": "eta", "ρ": "rho", "ω": "omega", "φ": "phi", "ϕ": "phi", "χ": "chi", "ψ": "psi"}
_SYMBOLS |= {"υ": "upsilon", "ϒ": "upsilon", "′": "'", "−": "-", "–": "-", "\u0304": "bar"}
_SYMBOLS |= dict(zip("⁺⁻⁰₀₁₂₃₄", "+-001234", strict=True))
_WORDS = {
    "~": "bar",
    "prime": "'",
    "star": "*",
    r"\ast": "*",
    "plus": "+",
    "minus": "-",
    r"\pm": "+",
    "±": "+",
    "+-": "+",
}


def without_charge(name: str) -> str:
    return re.sub(r"(\+\+|--|[-+0])$", "", name)


@lru_cache(maxsize=4096)
def spelling_key(name: str) -> str:
    """What all spellings of one name have in common."""
    key = re.sub(r"(?:\\bar|\\overline|anti)[-_\s{]{0,3}([a-z])", r"\1bar", name.strip().lower()[:200])
    key = key if key.isascii() else key.translate(str.maketrans(_SYMBOLS))
    for word, symbol in _WORDS.items():
        key = key.replace(word, symbol)
    key = re.sub(r"\\mathrm|[\s_^{}$()\\/]", "", key)
    if re.search(r"\d{3}", key):  # The mass alone tells such states apart.
        key = re.sub("[*']", "", key)
    if key.startswith("t"):
        return key.replace("bar-", "-")
    bare = re.sub(r"bar|\*", "", key)
    return bare + "bar" * ("bar" in key and not bare.endswith(("+", "-"))) + "*" * ("*" in key)


class NameIndex:
    """The rows of a table by every name they go by. A name without a charge means all its charge states."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self._rows: dict[str, list[int]] = defaultdict(list)
        self._shown: dict[str, str] = {}
        aliases: dict[str, list[str]] = defaultdict(list)
        for alias, stem in read_data("aliases.csv").to_numpy().tolist():
            aliases[stem].append(alias)
        names, families = (table[column].fillna("").tolist() for column in ("name", "family"))
        for position, name in enumerate(names):
            self._add(name, position)
        exact = set(self._rows)
        ids = table["mcid"].tolist() if "mcid" in table else [None] * len(table)
        for position, (name, family, mcid) in enumerate(zip(names, families, ids, strict=True)):
            stem = without_charge(name)
            charge = name[len(stem) :] or "0"
            plain = stem.replace("bar", "", 1) if stem[1:4] == "bar" else stem
            others = [stem, re.sub(r"\(1[SP]\)", "", stem)]
            others += [alias + "bar" * (plain != stem) for alias in aliases[plain]]
            spellings = {family, *others, *(other + charge for other in others), *aliases[plain]}
            for spelling in spellings | (set() if pd.isna(mcid) else {str(mcid)}):
                if spelling_key(spelling) not in exact:
                    self._add(spelling, position)

    def _add(self, spelling: str, position: int) -> None:
        key = spelling_key(spelling)
        if key and self._rows[key][-1:] != [position]:
            self._rows[key].append(position)
            self._shown[key] = min(spelling, self._shown.get(key, spelling))

    def get(self, name: str) -> list[int]:
        return self._rows.get(spelling_key(name), [])

    def find(self, name: str) -> list[int]:
        """The positions of the rows that `name` means."""
        if positions := self.get(name):
            return positions
        words = [key for key in self._shown if not key.lstrip("-").isdigit()]
        close = difflib.get_close_matches(spelling_key(name), words, 12, 0.5)
        names = list(dict.fromkeys(self.table["family"].iloc[self._rows[key][0]] for key in close))[:3]
        hint = f"did you mean {' or '.join(names)}?" if names else "`meson-keras catalog` lists them all"
        raise InputError(f"no state is named {quoted(name)}; {hint}")


@cache
def catalog_index() -> NameIndex:
    return NameIndex(catalog_table())


def find_states(name: str) -> pd.DataFrame:
    """The catalog's rows for one name, Monte Carlo number or former name."""
    return catalog_table().iloc[catalog_index().find(name)]
