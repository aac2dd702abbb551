"""Reading a study file. docs/command-line.md describes it."""

import importlib
import inspect
import re
import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gamete as gm
from gamete.core import checks
from gamete.files.text import TextFile, read_bytes
from gamete.run.settings import Keywords
from gamete.run.unknown_names import refuse_unknown
from gamete.spaces.rows.parts import MAX_DEPTH
from gamete.spaces.space import Space

_TABLES = ("space", "objectives", "constraints", "descriptors", "fitness", "algorithm", "run")
_FITNESS = ("command", "template", "output", "keep_failed", "function")
_NOT_IN_RUN = (*_TABLES, "repair", "valid", "callback", "accept_changes")
_RUN = [name for name in Keywords.__annotations__ if name not in _NOT_IN_RUN] + ["scheduler"]
#: Where each of an algorithm's settings finds its types. Any other table is a schedule.
_SLOTS = {name: name for name in ("selection", "crossover", "mutation", "survival")}
_SLOTS |= {"improve": "mutation", "algorithm": ""}


class StudyFile:
    """A checked study. Each error names the file and the place in it."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.absolute().parent
        with self.blaming(""):
            tables = _tables(TextFile.decode(path, read_bytes(path)))
            for name in tables.keys() & _RUN:
                raise ValueError(f"{name} belongs under [run]")
            refuse_unknown(tables, _TABLES, "table")
            for name in _TABLES:
                if not isinstance(tables.setdefault(name, {}), dict):
                    raise ValueError(f"{name} must be a table, under [{name}]")
        self.space = self._space(tables["space"], "space")
        self.objectives: dict[str, Any] = {
            name: goal.lower() if isinstance(goal, str) else goal
            for name, goal in tables["objectives"].items()
        }
        with self.blaming("[objectives]"):
            if not self.objectives:
                raise ValueError('there must be at least one, such as cost = "min"')
        self.keywords: dict[str, Any] = dict(tables["run"])
        with self.blaming("[run]"):
            refuse_unknown(self.keywords, _RUN, "key")
            self.store: Path = path.parent / self.keywords.get("store", path.stem + ".gamete")
            if "known" in self.keywords:
                if not isinstance(known := self.keywords["known"], str):
                    raise ValueError(f"known must name a sheet or a store, not {known!r}")
                self.keywords["known"] = path.parent / known
        self.keywords["store"] = self.store
        self.keywords["constraints"] = {
            name: self._constraint(name, table) for name, table in tables["constraints"].items()
        }
        for name, table in tables["descriptors"].items():
            self.keywords.setdefault("descriptors", {})[name] = self._bins(name, table)
        if tables["algorithm"]:
            self.keywords["algorithm"] = self._part(tables["algorithm"], "algorithm", "")
        self._fitness: dict[str, Any] = tables["fitness"]
        with self.blaming("[fitness]"):
            refuse_unknown(self._fitness, _FITNESS, "key")

    @property
    def has_fitness(self) -> bool:
        return bool(self._fitness)

    def fitness(self) -> Callable[[Any], Any]:
        """The command, or the function, whose module is imported now."""
        options = dict(self._fitness)
        with self.blaming("[fitness]"):
            if "function" not in options and "command" in options:
                return gm.Command(options.pop("command"), **options, folder=self.folder)
            if list(options) != ["function"]:
                raise ValueError(
                    "give either function, or command with its template, output and keep_failed"
                )
            named = re.fullmatch(r"([\w.]+?)(?:\.py)?:(\w+)", str(options["function"]))
            if not named:
                raise ValueError(f'function must be "module:function", not {options["function"]!r}')
            sys.path.insert(0, str(self.folder))
            try:
                module = importlib.import_module(named[1])
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ValueError(f"{named[1]} cannot be imported: {cause}") from error
            refuse_unknown([named[2]], [n for n in dir(module) if n[:2] != "__"], "function")
            function: Callable[[Any], Any] = getattr(module, named[2])
            return function

    @contextmanager
    def blaming(self, place: str) -> Iterator[None]:
        try:
            yield
        except (gm.InputError, gm.EvaluationError):
            raise
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            raise gm.InputError(f"{self.path}{place and ', '}{place}: {cause}") from error

    def _space(self, table: Any, place: str) -> Any:
        with self.blaming(place):
            if not isinstance(table, dict) or not table or place.count(".") > MAX_DEPTH:
                raise ValueError(
                    'it must hold genes, each such as {type = "real", low = 0, high = 1},'
                    f" not {checks.shown(table)}"
                )
            if all(isinstance(inner, dict) for inner in table.values()):
                return {key: self._space(inner, f"{place}.{key}") for key, inner in table.items()}
            if "type" not in table and place == "space":
                name = next(key for key, inner in table.items() if not isinstance(inner, dict))
                return self._space(table[name], f"{place}.{name}")
            kind, arguments = _typed(table, _classes("", lambda made: issubclass(made, Space)))
            if "gene" in arguments:
                arguments["gene"] = self._space(arguments["gene"], f"{place}.gene")
            return _made(kind, arguments)

    def _bins(self, name: str, table: Any) -> Any:
        with self.blaming(f"descriptors.{name}"):
            if not isinstance(table, dict) or table.keys() != {"low", "high", "count"}:
                raise ValueError(
                    f"it must be a table of low, high and count, not {checks.shown(table)}"
                )
            return gm.Bins(**table)

    def _constraint(self, name: str, table: Any) -> Any:
        with self.blaming(f"constraints.{name}"):
            if isinstance(table, dict):
                refuse_unknown(table, ("at_most", "at_least", "equal", "tolerance"), "key")
            match sorted(table) if isinstance(table, dict) else None:
                case ["at_most"]:
                    return gm.AtMost(table["at_most"])
                case ["at_least"]:
                    return gm.AtLeast(table["at_least"])
                case ["at_least", "at_most"]:
                    return gm.Between(table["at_least"], table["at_most"])
                case ["equal", "tolerance"]:
                    return gm.Equal(table["equal"], table["tolerance"])
            raise ValueError(
                "it must be a table of at_most, at_least or both, or of equal and tolerance,"
                f" not {checks.shown(table)}"
            )

    def _part(self, table: Any, place: str, family: str) -> Any:
        """An algorithm, an operator or a schedule; or a list of them, or a plain setting."""
        if isinstance(table, list):
            return [self._part(item, place, family) for item in table]
        if not isinstance(table, dict):
            return table
        with self.blaming(place):
            kinds = _classes(family, lambda made: bool(family) or hasattr(made, "start"))
            kind, arguments = _typed(table, kinds)
            for key, inner in arguments.items():
                arguments[key] = self._part(inner, f"{place}.{key}", _SLOTS.get(key, "schedule"))
            return _made(kind, arguments)


def _tables(source: TextFile) -> dict[str, Any]:
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as error:
        if not (place := re.search(r" \(at line (\d+), column (\d+)\)$", str(error))):
            raise
        # As ASCII, a curly quote or a no-break space shows for what it is.
        rest = source.text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :]
        cause = f"{str(error)[: place.start()]} in column {place[2]}, at {rest[:30]!a}"
        raise source.error(int(place[1]), cause) from None


def _classes(family: str, suits: Callable[[type], bool]) -> dict[str, type]:
    home = getattr(gm, family) if family else gm
    found = {name.lower(): getattr(home, name) for name in dir(home) if name[0].isupper()}
    return {name: made for name, made in found.items() if isinstance(made, type) and suits(made)}


def _typed(table: Mapping[str, Any], kinds: dict[str, type]) -> tuple[type, dict[str, Any]]:
    if "type" not in table:
        raise ValueError(f"it has {', '.join(table)}, but no type: one of {', '.join(kinds)}")
    name = str(table["type"]).lower().replace("_", "").replace("-", "")
    refuse_unknown([name], kinds, "type")
    return kinds[name], {key: value for key, value in table.items() if key != "type"}


def _made(kind: type, arguments: dict[str, Any]) -> Any:
    parameters = inspect.signature(kind).parameters
    if "n_or_items" in parameters:
        arguments = {"n_or_items" if k in ("n", "items") else k: v for k, v in arguments.items()}
    refuse_unknown(arguments, parameters, "key")
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and name not in arguments:
            raise ValueError(f"it needs {name.replace('_or_', ' or ')}")
    return kind(**arguments)
