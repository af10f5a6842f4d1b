"""Particle names, quark contents and free text in LaTeX. The formulas also suit matplotlib."""

import re
import unicodedata

_GREEK = ("pi", "eta", "rho", "omega", "phi", "chi", "psi", "Upsilon")
_NAME = re.compile(
    rf"(J/psi|{'|'.join(_GREEK)}|[abfhKDBTXYZR])(bar)?(?:_([a-zJSL0-9]+))?('|\*)?(\(\d+[SPDF]?\))?(\+\+|--|[-+0])?"
)
_QUARKS = re.compile(r"[udscbn]~?( [udscbn]~?)+")
_SPECIAL = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: f"${char}$" for char in "<>|"},
    **{char: f"{{{char}}}" for char in "[]*"},  # After a row's \\ these would be read as its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "−": "$-$",
    "–": "--",
    "√": r"$\surd$",
    "²": "$^2$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_LETTERS = "alpha beta gamma delta epsilon zeta eta theta kappa mu nu xi pi rho sigma tau phi chi psi omega"
_CAPITALS = "Gamma Delta Theta Xi Pi Sigma Upsilon Phi Psi Omega"
_SPECIAL |= {unicodedata.lookup(f"GREEK SMALL LETTER {x.upper()}"): f"$\\{x}$" for x in _LETTERS.split()}
_SPECIAL |= {unicodedata.lookup(f"GREEK CAPITAL LETTER {x.upper()}"): f"$\\{x}$" for x in _CAPITALS.split()}
_SPECIAL |= {"λ": r"$\lambda$", "Λ": r"$\Lambda$"}


def escape(text: str) -> str:
    """Free text that LaTeX prints as it stands. What pdfLaTeX has no letter for shows as its code point."""
    return "".join(
        _SPECIAL.get(char, char if char.isascii() or char in "äöüéèàçñÄÖÜß" else f"U+{ord(char):04X}")
        for char in " ".join(text.split())
        if char.isprintable()
    )


def formula(text: str) -> str | None:
    """`D_s0*(2317)+` or `c s~` as a formula between dollar signs, or None for any other text."""
    if _QUARKS.fullmatch(text):
        return "$" + re.sub(r"(\w)~", r"\\bar{\1}", text).replace(" ", "") + "$"
    match = _NAME.fullmatch(text)
    if not match:
        return None
    letter, bar, lower, upper, tag, charge = (part or "" for part in match.groups())
    letter = {"J/psi": r"J/\psi"}.get(letter, "\\" + letter if letter in _GREEK else letter)
    body = rf"\bar{{{letter}}}" if bar else letter
    if lower:
        body += "_{" + re.sub(r"(\w)bar", r"\\bar{\1}", lower) + "}"
    upper = upper.replace("'", r"\prime")
    if not tag:
        upper, charge = upper + charge, ""
    return "$" + body + (f"^{{{upper}}}" if upper else "") + tag + (f"^{{{charge}}}" if charge else "") + "$"
