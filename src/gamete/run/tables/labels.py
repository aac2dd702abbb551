"""The label of each option or item in a sheet, and the option that a cell means."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from gamete.core import checks
from gamete.evaluation.plain_data import is_function, plain, text_of
from gamete.files.cells import clean, unescape
from gamete.files.numbers import MARKS, parse
from gamete.run.tables.values import TRUTHS, Shown, as_cell, as_read
from gamete.spaces.items import Items

_MAX_DEPTH = 40


class OptionLabels:
    """A label is plain data, and no two unequal options share one.

    An object's label is the text that a store keeps of it, so the command line and Python agree.
    """

    def __init__(self, items: Items) -> None:
        self._items = items
        labels = {at: _plain(items.values[at]) for at in np.unique(items.first_equal).tolist()}
        counts = Counter(map(_text, labels.values()))
        self._positions: dict[str, int] = {}
        for at, label in labels.items():
            if isinstance(label, str) and counts[_text(label)] > 1:
                labels[at] = json.dumps(label, ensure_ascii=False)  # As "1" beside 1.
            if _text(labels[at]) in self._positions:
                labels[at] = f"{_text(label)} #{at + 1}"
            self._positions[_text(labels[at])] = at
        self._labels = labels
        self._spellings: dict[str, set[int]] = defaultdict(set)
        for at, label in labels.items():
            for spelling in _spellings(items.values[at], label):
                self._spellings[spelling.casefold()].add(at)
        self._found: dict[tuple[str, int | None], int] = {}

    def label(self, option: Any) -> Any:
        return self._labels[self._position(option)]

    def cell(self, option: Any) -> Any:
        label = self.label(option)
        return "None" if label is None else as_cell(label)

    def with_label(self, label: Any) -> Any:
        """The option with a label, or with one that is the same to a spreadsheet."""
        return self.option(_text(_plain(label)))

    def option(self, cell: str, *expected: Any) -> Any:
        """The option that a cell means: the expected one, if it may. Raises ValueError."""
        key = cell, self._position(expected[0]) if expected else None
        if key not in self._found:
            self._found[key] = self._find(*key)
        return self._items.values[self._found[key]]

    def _position(self, option: Any) -> int:
        return int(self._items.first_equal[self._items.matches(option)[0]])

    def _find(self, cell: str, expected: int | None) -> int:
        # A spreadsheet saves the text 007 as 7, which may be another option.
        is_listed = cell in self._positions
        if expected is not None and self._is_number_of(expected, cell, None if is_listed else 2):
            return expected
        if is_listed:
            return self._positions[cell]
        found = self._spellings.get(unescape(cell).casefold())
        for digits in (None, 4):
            found = found or {at for at in self._labels if self._is_number_of(at, cell, digits)}
        if found and len(found) == 1:
            return min(found)
        options = checks.shown(list(self._positions))
        raise ValueError(f"{checks.shown(cell)} is not one of {options}")

    def _is_number_of(self, at: int, cell: str, fewest_digits: int | None) -> bool:
        """Whether a cell is an option's number: exactly, or else rounded to so many digits."""
        value = parse(_text(self._labels[at]), ".")
        for number in (parse(cell, mark) for mark in MARKS):
            if number == value and isinstance(self._labels[at], str):
                return True
            if fewest_digits is not None and math.isfinite(number + value):
                shown = Shown.of(cell, number)
                if number == value or (shown.digits >= fewest_digits and shown.may_be(value)):
                    return True
        return False


def _plain(option: Any, depth: int = 0) -> Any:
    if isinstance(option, np.ndarray | np.generic) and option.dtype.kind in "biufU":
        return plain(option.tolist())
    if option is None or type(option) in (bool, int, float, str):
        return plain(option)
    if isinstance(option, list | tuple) and depth < _MAX_DEPTH:
        return [_plain(item, depth + 1) for item in option]
    if isinstance(option, Mapping) and depth < _MAX_DEPTH:
        return {str(_plain(k, depth + 1)): _plain(v, depth + 1) for k, v in option.items()}
    return option.__name__ if is_function(option) else text_of(option)


def _text(label: Any) -> str:
    return "None" if label is None else clean(as_read(as_cell(label)))


def _spellings(option: Any, label: Any) -> list[str]:
    """What a person or another program may have written for an option."""
    if isinstance(label, bool):
        return [str(int(label)), *(word for word, truth in TRUTHS.items() if truth == label)]
    if label is None or _text(label) == "nan":
        return ["", "null", _text(label)]
    names = [getattr(option, name, None) for name in ("__name__", "name")]
    return [_text(label), clean(str(option)), *(name for name in names if isinstance(name, str))]
