"""The mass of a channel's particle: mesons from the catalog, and the rest from `particle`."""

import difflib
import re
from functools import cache

from particle import Particle

from keras_meson.errors import InputError, quoted
from keras_meson.states.names import find_states, spelling_key, without_charge

_ALIASES = {"proton": "p", "neutron": "n", "photon": "gamma", "p+": "p", "n0": "n", "lambda0": "lambda"}
_GREEK = str.maketrans({"Λ": "Lambda", "Σ": "Sigma", "Ξ": "Xi", "Ω": "Omega", "Δ": "Delta", "γ": "gamma"})


def _key(name: str) -> str:
    """An antiparticle weighs the same, so the bar is dropped and a charge keeps only its size."""
    key = spelling_key(name.translate(_GREEK)).replace("bar", "")
    return _ALIASES.get(key, key)


@cache
def _others() -> dict[str, dict[str, float]]:
    """The masses of baryons and the photon by name. Without its mass in brackets, a name is the lightest."""
    found = Particle.findall(lambda p: p.mass is not None and (p.pdgid.is_baryon or p.name == "gamma"))
    index: dict[str, dict[str, float]] = {}
    lightest: dict[str, str] = {}
    for item in sorted(found, key=lambda p: (p.mass, p.pdgid < 0)):
        stem, mass = without_charge(item.name).replace("~", ""), item.mass or 0.0
        short, charge = re.sub(r"\(\d{4}\)", "", stem), item.name[len(without_charge(item.name)) :]
        for name in {stem, short} if lightest.setdefault(short, stem) == stem else {stem}:
            index.setdefault(_key(name + charge), {item.name: mass})
            if item.pdgid > 0:
                index.setdefault(_key(name), {})[item.name] = mass
    return index


def particle_mass(name: str, *, exact: bool) -> float:
    """A name without a charge means the mean of its charge states, unless the mass must be `exact`."""
    # Only its capital tells the baryon Omega, or Sigma, from the meson.
    masses = None if name.rstrip("0") in ("omega", "ω", "sigma") else _others().get(_key(name))
    if masses is None:
        try:
            masses = find_states(name).set_index("name")["mass"].dropna().to_dict()
        except InputError:
            close = difflib.get_close_matches(_key(name), _others(), 1, 0.75)
            if not close:
                raise
            closest = next(iter(_others()[close[0]]))
            raise InputError(f"no particle is named {quoted(name)}; did you mean {closest}?") from None
    if not masses:
        raise InputError(f"{quoted(name)} has no measured mass; give one in MeV")
    values = set(masses.values())
    if max(values) - min(values) > (0.05 if exact else 10):
        raise InputError(f"{quoted(name)} leaves the threshold open; choose one of {', '.join(masses)}")
    return sum(values) / len(values)
