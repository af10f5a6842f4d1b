"""The mesons that others decay into: each flavour's lowest S- and P-wave families, from the catalog."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

from keras_meson.states.columns import STATE
from keras_meson.states.flavour import OCTET, SINGLET, Flavour
from keras_meson.states.state import State
from keras_meson.states.towers import catalog_states

_UNSEEN_HYPERFINE = 60.0  # MeV. Quark models and lattice QCD put the B_c* about this far above the B_c.


@dataclass(frozen=True)
class Daughter:
    """A family with one sign of flavour. `masses` pairs each I3 with its mass."""

    family: str
    state: State
    masses: tuple[tuple[float, float], ...]
    width: float
    share: float = 1.0

    @property
    def mass(self) -> float:
        return min(mass for _, mass in self.masses)

    @property
    def is_ground(self) -> bool:
        return self.state.parity == -1

    @property
    def is_goldstone(self) -> bool:
        return self.is_ground and self.state.spin == 0 and self.state.sector == "light"


def _is_daughter(state: State, h: int, mass: float, width: float) -> bool:
    if not state.is_definite or state.sector == "exotic" or width > mass / 2:
        return False
    spin, pair = state.spin or 0, state.jpc == "1+"  # Open flavours have two 1+ levels.
    return h <= pair and spin <= (2 if state.parity == 1 else 1)


@cache
def daughters() -> dict[Flavour, list[Daughter]]:
    """The daughters by their isospin-blind flavour. eta and eta' count half as n n~ and half as s s~."""
    table = catalog_states().dropna(subset=["mass", "h"])
    widths = (
        table["width"].where(table["width_kind"] != "upper_limit").groupby(table["family"]).mean().fillna(0)
    )
    members: dict[tuple[str, Flavour], list[tuple[State, float]]] = defaultdict(list)
    for family, state, h, mass in table[["family", STATE, "h", "mass"]].to_numpy(object).tolist():
        if _is_daughter(state, h, mass, widths[family]):
            members[family, state.flavour.isospin_blind].append((state, mass))
    found: dict[Flavour, list[Daughter]] = defaultdict(list)
    for (family, flavour), own in members.items():
        masses = {state.flavour.i3: mass for state, mass in own}
        lone = own[0][1]  # A partner that has not been seen has the same mass.
        isospin = own[0][0].isospin or 0
        every = tuple((i - isospin, masses.get(i - isospin, lone)) for i in range(round(2 * isospin) + 1))
        daughter = Daughter(family, own[0][0], every, widths[family])
        if flavour.quarks in (OCTET, SINGLET):
            for light in "ns":
                found[Flavour(light, light)].append(replace(daughter, share=0.5))
        else:
            found[flavour].append(daughter)
    for own_daughters in found.values():
        if not any(d.is_ground and d.state.spin for d in own_daughters):
            ground = own_daughters[0]
            masses_above = tuple((i3, mass + _UNSEEN_HYPERFINE) for i3, mass in ground.masses)
            own_daughters.append(
                Daughter(ground.family + "*", replace(ground.state, spin=1), masses_above, 0.0)
            )
    return dict(found)


def ground_mass(flavour: Flavour, spin: int) -> float:
    """The lightest pseudoscalar or vector with this isospin-blind q q~ flavour."""
    return min(d.mass for d in daughters()[flavour] if d.is_ground and d.state.spin == spin)
