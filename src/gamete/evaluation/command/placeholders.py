"""Filling genes into a command's arguments and input files.

Only a name in braces is touched, so JSON, awk and shell text keep their own braces.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

_FIELD = re.compile(
    r"\{(?P<literal>\{[\w.]+\})\}"
    r"|\{(?P<name>[^{}\[\]:\n]+)(?:\[(?P<index>\d+(?:,\d+)*)\])?(?::(?P<format>[^{}\s]+))?\}"
)
_NAME = re.compile(r"[^\W\d][\w.]*")


def genes_by_name(solution: Any, prefix: str = "") -> dict[str, Any]:
    """A solution's genes: `a.b` for a nested one, and `x` for the whole of an unnamed space."""
    if not isinstance(solution, Mapping):
        return {prefix or "x": solution}
    genes: dict[str, Any] = {prefix: solution} if prefix else {}
    for key, inner in solution.items():
        genes |= genes_by_name(inner, f"{prefix}.{key}" if prefix else str(key))
    return genes


def fill(text: str, genes: Mapping[str, Any]) -> str:
    """Text with its genes filled in. Raises ValueError for a name that is not a gene's."""
    return _FIELD.sub(lambda field: " ".join(_words(field, genes)), text)


def fill_argument(text: str, genes: Mapping[str, Any]) -> list[str]:
    """The same, but an argument that is nothing but an array gives one argument an item."""
    whole = _FIELD.fullmatch(text)
    return _words(whole, genes) if whole else [fill(text, genes)]


def _words(field: re.Match[str], genes: Mapping[str, Any]) -> list[str]:
    name = field["name"]
    if field["literal"]:
        return [field["literal"]]
    if name not in genes:
        if not _NAME.fullmatch(name) or field.string[field.start() - 1 : field.start()] == "$":
            return [field[0]]
        raise ValueError(
            f"the command has {field[0]}, and {name!r} is not one of the genes:"
            f" {', '.join(genes)}. To keep the braces, write {{{{{name}}}}}"
        )
    value = genes[name]
    if value is INACTIVE:
        return [""]
    try:
        for index in field["index"].split(",") if field["index"] else ():
            value = value[int(index)]
        return [_word(item, field["format"]) for item in _items(value)]
    except (LookupError, TypeError, ValueError) as error:
        raise ValueError(f"the command's {field[0]} does not fit that gene: {error}") from None


#: Stands for a gene that `when=` has switched off.
INACTIVE = object()


def _items(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray | np.generic):
        items: list[Any] = np.ravel(value.astype(int) if value.dtype == bool else value).tolist()
        return items
    if isinstance(value, list | tuple):
        return [item for inner in value for item in _items(inner)]
    return [value]


def _word(item: Any, form: str | None) -> str:
    if form:
        return format(item, form)
    return str(item).lower() if isinstance(item, bool) else str(item)
