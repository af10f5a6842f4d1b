"""The mass of a level. Everything here is in GeV."""

import math
from typing import ClassVar

from keras import ops

from keras_meson.models.flat import Tensor, Tensors
from keras_meson.models.physics.constants import PhysicalLayer, Prior, linear, positive

QUARK_MASSES = {
    "m_n": positive(0.3, 0.3, "u and d quark mass"),
    "m_s": positive(0.5, 0.2, "s quark mass"),
    "m_c": positive(1.5, 0.1, "c quark mass"),
    "m_b": positive(5.0, 0.05, "b quark mass"),
}
_POTENTIAL = {
    "alpha": positive(0.6, 0.3, "strong coupling at long distance"),
    "running": positive(0.5, 0.7, "how fast the coupling falls at short distance"),
    "tension": positive(0.2, 0.3, "string tension, GeV^2"),
    "screening": positive(0.05, 0.7, "inverse length at which the string breaks"),
    "offset": Prior(-0.3, 0.3, "constant in the potential"),
    "self_energy": Prior(0.0, 0.02, "shift proportional to 1/m1 + 1/m2, GeV^2"),
}
_SPIN = {
    "hyperfine": positive(1.0, 0.5, "strength of the spin-spin contact term"),
    "hyperfine_power": Prior(0.0, 0.3, "its running with the sum of their energies"),
    "hyperfine_square": Prior(0.0, 1.0, "its second order, which lowers every level, 1/GeV"),
    "smearing": positive(1.5, 0.5, "inverse range of the contact term at a reduced energy of 0.5"),
    "smearing_power": Prior(0.5, 0.3, "its growth with the quarks' reduced energy"),
    "recoil": Prior(1.0, 0.3, "power of E/m that weakens the spin terms"),
    "darwin": Prior(0.0, 1.0, "strength of the Darwin term, which raises S waves"),
    "retardation": Prior(0.0, 1.0, "strength of the gluon exchange's velocity dependence"),
    "gluon_spin_orbit": positive(1.0, 0.5, "strength of the one-gluon spin-orbit term"),
    "thomas": positive(1.0, 0.7, "strength of the string's Thomas precession"),
    "tensor": positive(1.0, 0.5, "strength of the tensor term"),
}
_GOLDSTONE = {
    "kaon_square": positive(0.25, 0.3, "B (m_n + m_s) in M^2 = B (m1 + m2), GeV^2"),
    "current_ratio": positive(27.0, 0.1, "ratio of the current quark masses, m_s / m_n"),
    "anomaly": positive(0.7, 0.3, "the singlet's extra M^2, GeV^2"),
}
SHIFTS = {
    "gluon": Prior(0.5, 0.3, "excited gluon field of a hybrid"),
    "s_wave_pull": Prior(0.0, 0.1, "heavy-light P level with j = 1/2, pulled by its S-wave channel"),
    "rotation": Prior(0.0, 0.03, "the turning string, for each unit of L between light quarks"),
    "scalar_repulsion": Prior(0.0, 0.2, "light scalar q q~ level, pushed up by the nonet under it"),
    "scalar": Prior(0.6, 0.2, "lightest member of the light scalar nonet"),
    "scalar_strange": Prior(0.2, 0.1, "each strange quark in that nonet"),
    "four_quark": Prior(0.0, 0.05, "tetraquark above its two-meson threshold"),
    "fully_heavy": Prior(0.3, 0.2, "further, for four heavy quarks"),
    "four_quark_orbital": Prior(0.3, 0.1, "each unit of a tetraquark's orbital momentum"),
    "four_quark_radial": Prior(0.5, 0.1, "each radial excitation of a tetraquark"),
    "diquark_binding": Prior(-0.1, 0.03, "binding of b b with a light antidiquark; none for c c"),
}
# Four-quark levels are dense enough to fit any mass, so the data must not shrink their scatter much.
SPREADS = {
    name: Prior(math.log(size), 0.2 if "four" in name else 0.7, f"log of the scatter: {meaning}")
    for name, size, meaning in (
        ("scatter_light", 0.05, "light mesons"),
        ("scatter_heavy_light", 0.02, "heavy-light mesons"),
        ("scatter_heavy", 0.01, "two heavy quarks"),
        ("scatter_four_quark", 0.1, "tetraquarks, hybrids and light scalars"),
        ("scatter_ground", 0.5, "factor for 1S levels"),
        ("scatter_radial", 1.5, "factor for radial excitations with a light quark"),
        ("scatter_s_wave", 2.0, "factor for P levels with a light quark and an S-wave channel"),
        ("scatter_open", 3.0, "factor above the open-flavour threshold"),
    )
}
TERMS = ("constituents", "binding", "hyperfine", "spin_orbit", "tensor", "other")


def coupling(c: Tensors, r: Tensor) -> Tensor:
    return c["alpha"] / (1 + c["running"] * ops.log1p(1 / r))


def potential(c: Tensors, r: Tensor) -> Tensor:
    """A screened Cornell potential with a running coupling."""
    string = c["tension"] * (1 - ops.exp(-c["screening"] * r)) / c["screening"]
    return -4 / 3 * coupling(c, r) / r + string + c["offset"]


def quark_masses(c: Tensors, rows: Tensors) -> tuple[Tensor, Tensor]:
    return linear(c, QUARK_MASSES, rows["heavier"])[:, None], linear(c, QUARK_MASSES, rows["lighter"])[
        :, None
    ]


def _mean(density: Tensor, values: Tensor) -> Tensor:
    return ops.sum(density * values, axis=1, keepdims=True)


def _pair_terms(c: Tensors, rows: Tensors) -> list[Tensor]:
    """The spinless Salpeter energy and the Breit-Fermi spin terms, on the level's wave function."""
    r, in_space = rows["r"], rows["r_density"]
    m1, m2 = quark_masses(c, rows)
    e1, e2 = (_mean(rows["p_density"], ops.sqrt(rows["p_square"] + m * m)) for m in (m1, m2))
    binding = e1 + e2 - m1 - m2 + _mean(in_space, potential(c, r)) + c["self_energy"] * (1 / m1 + 1 / m2)

    u1, u2 = (ops.exp(-c["recoil"] * ops.log(e / m)) / m for e, m in ((e1, m1), (e2, m2)))
    reach = c["smearing"] * ops.exp(c["smearing_power"] * ops.log(2 * e1 * e2 / (e1 + e2)))
    contact = _mean(in_space, ops.exp(-ops.square(reach * r))) * reach * reach * reach / math.pi**1.5
    soft = r * r + 0.25 / (reach * reach)
    gluon = 4 / 3 * _mean(in_space, coupling(c, r) / (soft * ops.sqrt(soft)))
    string = c["tension"] * _mean(in_space, ops.exp(-c["screening"] * r) / r)
    spin_spin, orbit1, orbit2, tensor = ops.split(rows["spin_factors"], 4, axis=1)
    own = (orbit1 * u1 * u1 + orbit2 * u2 * u2) / 2
    strength = c["hyperfine"] * c["alpha"] * ops.exp(c["hyperfine_power"] * ops.log((e1 + e2) / 2))
    hyperfine = 32 * math.pi / 9 * strength * contact * u1 * u2 * spin_spin
    binding += c["darwin"] * 2 * math.pi / 3 * c["alpha"] * contact * (u1 * u1 + u2 * u2)
    velocities = _mean(rows["p_density"], rows["p_square"]) / (e1 * e2)
    coulomb = 4 / 3 * _mean(in_space, coupling(c, r) / r)
    binding -= c["retardation"] * coulomb * velocities / 2
    binding += (
        coulomb * rows["is_hybrid"][:, None]
    )  # A hybrid's quarks are a colour octet, and do not attract.
    return [
        m1 + m2,
        binding,
        hyperfine - c["hyperfine_square"] * hyperfine * hyperfine,
        c["gluon_spin_orbit"] * gluon * (own + (orbit1 + orbit2) * u1 * u2) - c["thomas"] * string * own,
        c["tensor"] * gluon * u1 * u2 * tensor / 4,
    ]


def _goldstone_mass(c: Tensors, rows: Tensors) -> Tensor:
    """Gell-Mann, Oakes and Renner's M^2 = B (m1 + m2), with the axial anomaly for the singlet."""
    present, n_strange, singlet = ops.split(rows["goldstone"], 3, axis=1)
    current = (2 + n_strange * (c["current_ratio"] - 1)) / (1 + c["current_ratio"])
    return present * ops.sqrt(c["kaon_square"] * current + singlet * c["anomaly"])


class QuarkModel(PhysicalLayer):
    """Gives the mass `loc` of each level in `rows`, its `terms`, and the scatter of states around it."""

    priors: ClassVar = QUARK_MASSES | _POTENTIAL | _SPIN | _GOLDSTONE | SHIFTS | SPREADS  # type: ignore[misc]

    @classmethod
    def distribution(cls, pulls: Tensor, rows: Tensors) -> Tensors:
        c = cls.constants(pulls)
        constituents, *rest = (term * rows["is_pair"][:, None] for term in _pair_terms(c, rows))
        other = linear(c, SHIFTS, rows["shifts"])[:, None] + _goldstone_mass(c, rows)
        terms = ops.concatenate([constituents + rows["threshold"][:, None], *rest, other], axis=1)
        return {
            "loc": ops.sum(terms, axis=1),
            "log_scale": linear(c, SPREADS, rows["spreads"]),
            "terms": terms,
        }
