"""Known results that are given to a store which may have them already."""

from collections import Counter
from pathlib import Path

from gamete.core.errors import warn
from gamete.evaluation.log import KNOWN, Evaluated
from gamete.run.store.reading import Contents


def new_among(path: Path, known: list[Evaluated]) -> list[Evaluated]:
    """Those that the store lacks, so that a call can be repeated as it was."""

    def key(result: Evaluated) -> tuple[bytes, str]:
        return result.genes, repr(result.reply.numbers)

    results = list(Contents(path).evaluations()) if known else []
    stored = Counter(map(key, results))
    once_known = {key(result) for result in results if result.origin == KNOWN}
    new = []
    for result in known:
        stored[key(result)] -= 1
        new += [result] * (stored[key(result)] < 0)
    dropped = {genes for genes, numbers in once_known if stored[genes, numbers] > 0}
    if changed := sum(result.genes in dropped for result in new):
        warn(
            f"{path} has other outputs for {changed:,} of the known results, and keeps"
            " both. To correct them, give a mended export of it as known= to a new store"
        )
    return new
