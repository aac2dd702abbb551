"""What the titles of a sheet's columns say."""

import re
from collections.abc import Iterable

_PLANE = r"(coord |coordinate |pos |position )?{}( ?coord| ?coordinate| pos| position| m| km)?"
AXES = {
    "x": _PLANE.format("x") + "|easting",
    "y": _PLANE.format("y") + "|northing",
    "latitude": r"(\w+ )?(lat|latitude?)( \w+)?|breite|breitengrad",
    "longitude": r"(\w+ )?(lon|lng|longitude?)( \w+)?|((stop|gps) )?long( deg)?|längengrad",
}
_UNITS = {
    "km": "kms?|kilomet(er|re)s?",
    "m": "m|met(er|re)s?",
    "miles": "mi|miles?",
    "mm": "mm",
    "cm": "cm",
    "ft": "ft|feet",
    "min": "mins?|minute[sn]?",
    "h": "h|hrs?|hours?",
    "s": "s|secs?|seconds?",
}
_LETTER = re.compile(r"[^\W\d_]")
TIME_UNITS = ("min", "h", "s")


def plain(title: str) -> str:
    """A title in lower case, without punctuation or a unit in brackets."""
    return _words(re.split(r"[(\[]", title[:100])[0])


def _words(text: str) -> str:
    return " ".join(
        re.findall(
            r"[^\W_]+(?:['\u2019]s)?", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).lower()
        )
    )


def columns_titled(titles: list[str], pattern: str) -> list[int]:
    worded = ((at, title) for at, title in enumerate(titles[:1000]) if _LETTER.search(title))
    return [at for at, title in worded if re.fullmatch(pattern, plain(title))]


def axes(titles: list[str]) -> dict[str, list[int]]:
    """The columns of each coordinate that has its partner too."""
    found = {axis: columns_titled(titles, pattern) for axis, pattern in AXES.items()}
    pairs = [pair for pair in (("x", "y"), ("latitude", "longitude")) if all(map(found.get, pair))]
    return {axis: found[axis] for pair in pairs for axis in pair}


def unit_of(titles: Iterable[str]) -> str | None:
    """The one unit that each of these titles ends in, as do "km" and "Drive (min)"."""
    endings = [_words(title[-100:]).rpartition(" ")[2] for title in titles]
    fitting = (unit for unit, ways in _UNITS.items() if all(re.fullmatch(ways, e) for e in endings))
    return next(fitting, None)
