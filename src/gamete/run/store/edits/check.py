"""Whether the user's code, or a value that it reaches, was edited since a run was stored."""

import json
import re
from typing import Any

from gamete.evaluation.plain_data import is_function
from gamete.run.settings import Settings
from gamete.run.store.edits.first_digest import source_digest
from gamete.run.store.edits.reach import ARROW, Reach
from gamete.run.store.encoding import encode

_LISTED = 3


class Edits:
    """What the user's functions and options reach at the start of a run.

    A value is *volatile* if the run itself changes it, as a list of calls or a memo. That shows in
    the code, or by a later look. Volatile values are never compared.
    """

    def __init__(self, settings: Settings, fitness: Any) -> None:
        self._functions = {"fitness": fitness, "repair": settings.repair, "valid": settings.valid}
        self._foreign: dict[str, list[Any]] = {"space": [], "named_algorithm": []}
        encode(settings.layout.space, self._foreign["space"])
        encode(settings.algorithm, self._foreign["named_algorithm"])
        self._options = {f"option {at}": item for at, item in enumerate(self._foreign["space"], 1)}
        parts = {f"operator {at}": f for at, f in enumerate(self._foreign["named_algorithm"], 1)}
        self._roots = self._functions | self._options | parts
        self._start = Reach(self._roots, self._options, set())
        self._volatile = self._start.changed_by_code()

    def document(self) -> dict[str, Any]:
        found = {"digests": self._start.digests, "sources": self._start.sources}
        return {"volatile": sorted(self._volatile), **found}

    def look_again(self) -> None:
        """Note what the run has changed so far."""
        before = self._start.digests
        now = Reach(self._roots, self._options, self._volatile).digests
        self._volatile |= {path for path in before | now if before.get(path) != now.get(path)}

    def since(self, settings: dict[str, Any], stored: dict[str, Any] | None) -> list[str]:
        """What was edited since a store's documents "settings" and "reached" were written."""
        paths = self._since_first_release(settings) if stored is None else self._since(stored)
        if not paths:
            return []
        subject = _subject(paths[0])
        named = [path for path in paths if ARROW in path and _subject(path) == subject]
        places = list(dict.fromkeys(path.rpartition(ARROW)[2] for path in named))[:_LISTED]
        where = f", at {', '.join(places)}" if places else ""
        return [f"{subject} has changed{where} (accept_changes=True would go on all the same)"]

    def _since(self, stored: dict[str, Any]) -> list[str]:
        self._volatile.update(stored["volatile"])
        old, new = stored["digests"], self._start.digests
        same_source = dict(stored["sources"].items() & self._start.sources.items())
        ignored = self._volatile | same_source.keys()
        # A path that only one has follows from a change in what holds it.
        return [p for p in new if old.get(p, new[p]) != new[p] and p not in ignored]

    def _since_first_release(self, settings: dict[str, Any]) -> list[str]:
        paths = [
            name
            for name, function in self._functions.items()
            if settings["source"][name] != (None if function is None else source_digest(function))
        ]
        for name, subject in (("space", "option"), ("named_algorithm", "operator")):
            digests = re.findall(r'"source": "(\w{16})"}', json.dumps(settings[name]))
            if digests != list(map(source_digest, filter(is_function, self._foreign[name]))):
                paths.append(subject)
        return paths


def _subject(path: str) -> str:
    root = re.split(r"\W", path)[0]
    if root == "option":
        return "an option of the space, or the order of the options,"
    return "the source of " + {"fitness": "the fitness", "operator": "an operator"}.get(root, root)
