"""A formula as text that Python and SymPy can read."""

import keyword
import re
import unicodedata
from collections.abc import Sequence

from gamete.problems.formulas.expression import BRACKETS, NAMES, Base, Sum, Term, call, scaled

_TAKEN = {*NAMES[BRACKETS + 1 :], "sqrt"}
_THIRDS = {1 / 3: "(1/3)", 2 / 3: "(2/3)"}


def identifiers(titles: Sequence[str]) -> list[str]:
    """Distinct Python names for columns. A title that is such a name stays as it is."""
    kept = {title for title in titles if _identifier(title) == title}
    names: dict[str, None] = {}
    for title in titles:
        name = _identifier(title)
        while name in names or (name != title and name in kept):
            name += "_"
        names[name] = None
    return list(names)


def _identifier(title: str) -> str:
    name = unicodedata.normalize("NFKC", title)  # As Python does to its source.
    if not name.isidentifier():
        name = "".join(letter if f"x{letter}".isidentifier() else "_" for letter in name)
        name = re.sub("_+", "_", name).strip("_")
    if not name.isidentifier():
        name = f"x{name}"
    return name + "_" * (keyword.iskeyword(name) or name in _TAKEN)


def text_of(formula: Sum, names: Sequence[str]) -> str:
    """Terms that are added come before those that are subtracted."""
    text = ""
    for term in sorted(map(_positive, formula), key=lambda term: term.coefficient < 0):
        signs = (" + ", " - ") if text else ("", "-")
        text += signs[term.coefficient < 0] + _product(term, names)
    return text or "0"


def _positive(term: Term) -> Term:
    """Write -a/(b - c) as a/(c - b)."""
    for at, (base, exponent) in enumerate(term.factors if term.coefficient < 0 else ()):
        if base.kind == BRACKETS and exponent % 2 == 1 and min(t[1] for t in base.terms) < 0:
            turned = call(BRACKETS, scaled(base.terms, -1.0), exponent)
            return Term((*term.factors[:at], turned, *term.factors[at + 1 :]), -term.coefficient)
    return term


def _product(term: Term, names: Sequence[str]) -> str:
    above = [_power(base, power, names) for base, power in term.factors if power > 0]
    below = [_power(base, -power, names) for base, power in term.factors if power < 0]
    if abs(term.coefficient) != 1 or not above:
        above.insert(0, _number(abs(term.coefficient)))
    divisor = f"({'*'.join(below)})" if len(below) > 1 else "".join(below)
    return "*".join(above) + "/" * bool(below) + divisor


def _power(base: Base, exponent: float, names: Sequence[str]) -> str:
    if base.kind:
        text = f"{NAMES[base.kind] * (base.kind != BRACKETS)}({text_of(base.terms, names)})"
    else:
        text = names[base.column]
    if exponent == 0.5:
        return f"sqrt{text}" if base.kind == BRACKETS else f"sqrt({text})"
    return text if exponent == 1 else f"{text}**{_THIRDS.get(exponent) or _number(exponent)}"


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")
