"""The two-meson channels that flavour and the OZI rule leave open to an isospin multiplet."""

from dataclasses import dataclass, replace
from itertools import product

from keras_meson.states.daughters import Daughter, daughters, ground_mass
from keras_meson.states.flavour import OCTET, SINGLET, Flavour
from keras_meson.states.selection_rules import couples, exchange_sign, flavour_allows, lowest_wave
from keras_meson.states.state import State

MAX_CHANNELS = 24
_STRANGE_GOLDSTONE = 0.7  # (f_pi / f_K)^2: kaons and etas couple less than pions.


@dataclass(frozen=True)
class Channel:
    """`weight` is the flavour factor. `molecular` marks the pairing that sets a tetraquark's mass."""

    a: Daughter
    b: Daughter
    weight: float
    exchange: int
    molecular: bool

    @property
    def name(self) -> str:
        return f"{self.a.family} {self.b.family}"

    @property
    def is_ground(self) -> bool:
        return self.a.is_ground and self.b.is_ground

    def thresholds(self, i3: float) -> tuple[float, float]:
        """The lowest and the highest sum of masses among the charge states that make up `i3`."""
        sums = [
            first + second for (x, first), (y, second) in product(self.a.masses, self.b.masses) if x + y == i3
        ]
        return min(sums), max(sums)

    def wave(self, spin: int, parity: int, least: int = 0) -> int | None:
        a, b = self.a.state, self.b.state
        return lowest_wave(
            spin, parity * (a.parity or 0) * (b.parity or 0), a.spin, b.spin, self.exchange, least
        )


def _pairings(flavour: Flavour) -> list[tuple[Flavour, Flavour, float]]:
    """The daughters' flavours, and the ways to make them. A tetraquark's molecular one is first."""
    if flavour.is_tetraquark:
        q1, q2, a1, a2 = list(flavour.quarks + flavour.antiquarks)
        pairs = [(Flavour(q1, a1), Flavour(q2, a2)), (Flavour(q1, a2), Flavour(q2, a1))]
        # Mesons that carry flavour attract each other by exchanging light ones; quarkonia hardly do.
        pairs.sort(
            key=lambda pair: (sum(f.has_g_parity for f in pair), -sum(ground_mass(f, 0) for f in pair))
        )
        return [(*pair, 1.0) for pair in pairs]
    strange = {OCTET: 2 / 3, SINGLET: 1 / 3}.get(flavour.quarks)
    parts = [(Flavour("n", "n"), 1 - strange), (Flavour("s", "s"), strange)] if strange else [(flavour, 1.0)]
    return [
        (Flavour(part.quarks, created), Flavour(created, part.antiquarks), share * ways)
        for part, share in parts
        for created, ways in (("n", 2), ("s", 1))
    ]


def _wanted(a: Daughter, b: Daughter) -> bool:
    """Two ground states, or a P-wave meson with its flavour's lightest pseudoscalar."""
    others = [d for d in (a, b) if d.is_ground]
    return len(others) == 2 or any(d.state.spin == 0 and d.share == 1 for d in others)


def channels(parent: State) -> list[Channel]:
    """For a multiplet: an isospin-blind flavour with definite I and C. Ground-state pairs come first."""
    found: dict[tuple[str, ...], Channel] = {}
    for number, (first, second, ways) in enumerate(_pairings(parent.flavour)):
        isospins = [
            pair for pair in product(first.isospins, second.isospins) if couples(*pair, parent.isospin or 0)
        ]
        sizes = {pair: (2 * pair[0] + 1) * (2 * pair[1] + 1) for pair in isospins}
        for a, b in product(daughters()[first], daughters()[second]):
            if not (_wanted(a, b) and flavour_allows(parent, a.state, b.state)):
                continue
            # Where G-parity forbids half of the channels, the two quark diagrams add up in the rest.
            weight = ways * a.share * b.share * (2 if a.state.g and b.state.g else 1)
            weight *= sizes[a.state.isospin or 0, b.state.isospin or 0] / sum(sizes.values())
            weight *= _STRANGE_GOLDSTONE ** sum(d.is_goldstone and d.state.isospin != 1 for d in (a, b))
            key = tuple(sorted((a.family, b.family)))
            exchange = exchange_sign(parent, a.state, b.state, a.family == b.family)
            heavier, lighter = (a, b) if a.mass >= b.mass else (b, a)
            earlier = found.get(key) or Channel(heavier, lighter, 0.0, exchange, number == 0)
            found[key] = replace(earlier, weight=earlier.weight + weight)
    return sorted(found.values(), key=lambda c: (not c.is_ground, c.a.mass + c.b.mass))[:MAX_CHANNELS]
