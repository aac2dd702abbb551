"""Files that are one stream of numbers, wrapped anywhere."""

import bisect
import re
from itertools import islice

import numpy as np

from gamete.core import checks
from gamete.core.errors import InputError
from gamete.files.text import TextFile
from gamete.jit.arrays import Floats

_CHUNK = 1 << 18  # Characters that are split at a time, since a list of words is large.
_WORD, _SPACE = re.compile(r"\S+"), re.compile(r"\s|\Z")
_TITLE = re.compile(r"(?:\s*+[^\s\d+.-].*+){0,20}+")
_COMMENT = re.compile(r"#.*|//.*")


class NumberStream:
    """The numbers of a text. By default a title above them and comments are left out.

    Raises:
        InputError: Another word is not a number.
    """

    def __init__(self, source: TextFile, *, bare: bool = False) -> None:
        if not bare:
            source = TextFile(source.path, without_notes(source.text))
        self.source, text = source, source.text
        self._offsets, self._counts, chunks = [0], [0], [np.zeros(0)]
        while (start := self._offsets[-1]) < len(text):
            stop = next(_SPACE.finditer(text, start + _CHUNK)).start()
            chunks.append(self._parse(text[start:stop].split()))
            self._offsets.append(stop)
            self._counts.append(self._counts[-1] + len(chunks[-1]))
        self.values: Floats = np.concatenate(chunks)

    def _parse(self, words: list[str]) -> Floats:
        values: list[float] = []
        try:
            values.extend(map(float, words))
        except ValueError:
            word = words[len(values)]
            hint = ": put spaces between numbers, and a point in a decimal" * bool(
                {*",;"} & {*word}
            )
            cause = f"{checks.shown(word)} is not a number{hint}"
            raise self.error(self._counts[-1] + len(values), cause) from None
        return np.array(values)

    def line_of(self, index: int) -> int:
        """The line of one number. Past the end, the last line that is not empty."""
        chunk, text = bisect.bisect_right(self._counts, index) - 1, self.source.text
        words = _WORD.finditer(text, self._offsets[chunk])
        word = next(islice(words, index - self._counts[chunk], None), None)
        return self.source.line_at(word.start() if word else len(text.rstrip()))

    def begins_line(self, index: int) -> bool:
        return self.line_of(index) != self.line_of(index - 1)

    def error(self, index: int, cause: str) -> InputError:
        return self.source.error(self.line_of(index), cause)

    def count(self, index: int, name: str, most: int) -> int:
        """One number, which must be whole and from 1 to `most`."""
        value = self.take(index, 1, name, -np.inf, np.inf)[0]
        if not (1 <= value <= most and value.is_integer()):
            raise self.error(index, f"{name} must be whole and from 1 to {most:,}, not {value:g}")
        return int(value)

    def take(self, start: int, count: int, name: str, low: float, high: float) -> Floats:
        """So many numbers, each from low to high."""
        values = self.values[start : start + count]
        if len(values) < count:
            cause = f"the file ends in {name}, after {len(values):,} of {count:,} numbers"
            raise self.error(len(self.values), cause)
        within = (values >= low) & (values <= high)
        if not within.all():
            at = int(np.argmin(within))
            raise self.error(start + at, f"{name}: {values[at]:g} is not from {low:g} to {high:g}")
        return values


def without_notes(text: str) -> str:
    """The text with its title and comments blanked, so that every line keeps its number."""
    title = next(_TITLE.finditer(text)).end()
    return "\n" * text.count("\n", 0, title) + _COMMENT.sub("", text[title:])


def leading_lines(text: str, count: int) -> list[list[str]]:
    """The words of the first lines that have any, apart from a title and comments."""
    lines = map(str.split, without_notes(text[:100_000]).split("\n"))
    return list(islice(filter(None, lines), count))
