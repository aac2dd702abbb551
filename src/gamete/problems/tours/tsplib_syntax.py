"""The keywords and the sections of a TSPLIB file, each with its place."""

import bisect
import re
from array import array
from dataclasses import dataclass, field

import numpy as np

from gamete.core import checks
from gamete.files.text import TextFile
from gamete.jit.arrays import Floats
from gamete.problems.tours.instance import MAX_CITIES

_KEYWORD = re.compile(r"\s*([A-Za-z]\w*)\s*(:?)(.*)")
_SETTINGS = ("TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT")
_SECTIONS = ("NODE_COORD", "EDGE_WEIGHT", "FIXED_EDGES", "DISPLAY_DATA")


@dataclass
class Section:
    """Numbers, and for each line that has some, its number and the count up to its end."""

    name: str
    line: int
    values: "array[float]" = field(default_factory=lambda: array("d"))
    lines: "array[int]" = field(default_factory=lambda: array("q"))
    counts: "array[int]" = field(default_factory=lambda: array("q"))

    @property
    def numbers(self) -> Floats:
        return np.asarray(self.values)

    def line_of(self, index: int) -> int:
        """The line of one number. Past the end, the last line."""
        row = min(bisect.bisect_right(self.counts, index), len(self.lines) - 1)
        return self.lines[row] if self.lines else self.line


class TsplibParts:
    """A file taken apart. `settings` maps a keyword to its line and its value, in upper case."""

    def __init__(self, source: TextFile) -> None:
        self.source = source
        self.settings: dict[str, tuple[int, str]] = {}
        self.sections: dict[str, Section] = {}
        self.last_line = 1
        self._read()

    def setting(self, name: str) -> tuple[int, str]:
        if name not in self.settings:
            line = min((section.line for section in self.sections.values()), default=self.last_line)
            raise self.source.error(line, f"{name} is missing from the header")
        return self.settings[name]

    def section(self, name: str) -> Section:
        if name not in self.sections:
            raise self.source.error(self.last_line, f"the file ends without {name}")
        return self.sections[name]

    def _read(self) -> None:
        section, has_begun = None, False
        for line, match in enumerate(re.finditer(r"^.*", self.source.text, re.MULTILINE), 1):
            text = match[0]
            if not text or text.isspace() or text.lstrip().startswith("#"):
                continue
            self.last_line = line
            keyword = _KEYWORD.match(text)
            name, colon, rest = keyword.groups() if keyword else ("", "", text)
            name = name.upper()
            if name == "EOF":
                return
            if name.endswith("_SECTION"):
                section = self._open(line, name)
            elif name in _SETTINGS or colon:
                self._note(line, name, rest)
                section, has_begun = None, True
                continue
            elif section is None:
                if has_begun and name not in ("NAME", "COMMENT"):
                    cause = f"expected KEYWORD : value or a section, not {checks.shown(text)}"
                    raise self.source.error(line, cause)
                continue
            else:
                rest = text
            self._add(section, line, rest.split())

    def _note(self, line: int, name: str, text: str) -> None:
        value = "".join(text.upper().split()[:1])
        if name in _SETTINGS and self.settings.setdefault(name, (line, value))[1] != value:
            raise self.source.error(line, f"{name} differs from line {self.settings[name][0]}")
        if name == "DIMENSION" and not (
            re.fullmatch("[0-9]{1,12}", value) and 1 <= int(value) <= MAX_CITIES
        ):
            cause = f"DIMENSION must be from 1 to the limit of {MAX_CITIES:,}"
            raise self.source.error(line, f"{cause}, not {checks.shown(text.strip())}")
        if name == "TYPE" and value not in ("TSP", "ATSP"):
            raise self.source.error(line, f"TYPE must be TSP or ATSP, not {checks.shown(value)}")

    def _open(self, line: int, name: str) -> Section:
        if name.removesuffix("_SECTION") not in _SECTIONS:
            raise self.source.error(line, f"{checks.shown(name)} is not supported")
        if name in self.sections:
            raise self.source.error(line, f"{name} began on line {self.sections[name].line} too")
        self.sections[name] = Section(name, line)
        return self.sections[name]

    def _add(self, section: Section, line: int, words: list[str]) -> None:
        before = len(section.values)
        try:
            section.values.extend(map(float, words))
        except ValueError:
            word = checks.shown(words[len(section.values) - before])
            raise self.source.error(line, f"{word} in {section.name} is not a number") from None
        if words:
            section.lines.append(line)
            section.counts.append(len(section.values))
