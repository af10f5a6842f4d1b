"""What it means for a state's quantum numbers that it was seen in a two-body channel."""

from dataclasses import dataclass

from keras_meson.errors import InputError, quoted
from keras_meson.states.columns import STATE
from keras_meson.states.flavour import Flavour
from keras_meson.states.names import catalog_index
from keras_meson.states.selection_rules import exchange_sign, flavour_allows, lowest_wave
from keras_meson.states.state import State
from keras_meson.states.towers import catalog_states

_PHOTON = ("gamma", "photon", "γ", r"\gamma")
_LEPTON_PAIRS = ({"e+", "e-"}, {"mu+", "mu-"})


@dataclass(frozen=True)
class Product:
    """A meson in the final state. It is `exact` if its name gave one charge state, not a whole family."""

    name: str
    family: str
    state: State
    least_mass: float
    exact: bool


def _product(name: str) -> Product:
    rows = catalog_states().iloc[catalog_index().find(name)]
    row = rows.iloc[0]
    if not row[STATE].is_definite:
        raise InputError(f"{row['name']} has undetermined quantum numbers, so it gives no selection rule")
    least = (rows["mass"].fillna(0) - 2 * rows["width"].fillna(0)).min()
    return Product(row["name"], row["family"], row[STATE], least, len(rows) == 1)


def _net(flavour: Flavour) -> tuple[int, ...]:
    return tuple(flavour.quarks.count(quark) - flavour.antiquarks.count(quark) for quark in "scb")


def _conserves_flavour(parent: Flavour, a: Flavour, b: Flavour) -> bool:
    total = tuple(x + y for x, y in zip(_net(a), _net(b), strict=True))
    return total in (_net(parent), _net(parent.conjugate))


def _strong(parent: State, a: Product, b: Product) -> bool:
    first, second = a.state, b.state
    if a.exact and b.exact and first.own_c and second.own_c and parent.c != first.own_c * second.own_c:
        return False
    # A name such as D does not tell a meson from its antiparticle, so both are tried.
    for flavour in (second.flavour, second.flavour.conjugate):
        other = State(flavour, second.isospin, second.spin, second.parity, second.c)
        if _conserves_flavour(parent.flavour, first.flavour, flavour) and flavour_allows(
            parent, first, other
        ):
            exchange = exchange_sign(parent, first, other, a.family == b.family)
            parity = (parent.parity or 0) * (first.parity or 0) * (second.parity or 0)
            wave = lowest_wave(parent.spin, parity, first.spin, second.spin, exchange)
            identical = a.exact and a.name == b.name and not first.spin  # Such as two K_S
            return wave is not None and not (identical and wave % 2)
    return False


def _radiative(parent: State, meson: State) -> bool:
    return (
        _net(parent.flavour) in (_net(meson.flavour), _net(meson.flavour.conjugate))
        and bool(parent.spin or meson.spin)
        and not (parent.own_c and parent.own_c == meson.own_c)
    )


@dataclass(frozen=True)
class SeenIn:
    """Two mesons (a strong decay), a meson and a photon, two photons, or a lepton pair."""

    mesons: tuple[Product, ...]
    leptons: bool = False

    @classmethod
    def parse(cls, text: str) -> "SeenIn":
        names = [name.strip() for name in text.split(",")]
        if len(names) != 2:
            raise InputError(
                f'a channel is two names with a comma between them, such as "J/psi,phi", not {quoted(text)}'
            )
        if {name.lower() for name in names} in _LEPTON_PAIRS:
            return cls((), leptons=True)
        return cls(tuple(_product(name) for name in names if name.lower() not in _PHOTON))

    @property
    def least_mass(self) -> float:
        return sum(meson.least_mass for meson in self.mesons)

    def allows(self, parent: State) -> bool:
        if len(self.mesons) == 2:
            return _strong(parent, *self.mesons)
        if self.mesons:
            return _radiative(parent, self.mesons[0].state)
        if self.leptons:
            return parent.jpc == "1--" and parent.flavour.has_c_parity
        odd_natural = parent.parity == -1 and bool((parent.spin or 0) % 2)
        return parent.own_c == 1 and parent.spin != 1 and not odd_natural  # Landau and Yang
