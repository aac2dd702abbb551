"""Making a stored study again from its file alone, for the command line."""

import json
import os
from pathlib import Path
from typing import Any, NoReturn

from gamete.run.ask_tell.study import Study, reopen
from gamete.run.settings import Settings
from gamete.run.store.encoding import decode
from gamete.run.store.errors import StoreError
from gamete.run.store.reading import Contents
from gamete.spaces.stored import OutsideSpace


def open_study(path: str | os.PathLike[str]) -> Study:
    """The study. What needs the user's own Python functions raises StoreError."""
    contents = Contents(path)
    stored = contents.encoded

    def needs_python(name: str) -> NoReturn:
        raise StoreError(
            f"{path}: its {name} is Python code of your own, which a store does not hold:"
            " use gm.Study, as when it was made"
        )

    if stored["mode"] != "study":
        raise StoreError(f"{path}: is an optimiser's store, and only a study takes ask and tell")
    if '"$": "object"' in json.dumps(stored["named_algorithm"]):
        needs_python("algorithm")
    if any(isinstance(part.space, OutsideSpace) for part in contents.layout.parts):
        needs_python("space")
    keywords: dict[str, Any] = {
        name: contents.settings[name] for name in ("constraints", "noisy", "dynamic")
    }
    keywords["descriptors"] = contents.goals.bins or None
    keywords |= {"algorithm": decode(stored["named_algorithm"]), "store": Path(path)}
    for name in ("repair", "valid"):
        if stored["source"][name]:  # Telling needs neither.
            keywords[name] = lambda solution, name=name: needs_python(name)
    return reopen(Settings(contents.layout, contents.goals.objectives, keywords))
