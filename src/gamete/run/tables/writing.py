"""Evaluations and pending trials as the rows of a table."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from gamete.core.goals import Goals
from gamete.evaluation.failures import INFINITE, NOT_A_NUMBER, REASONS
from gamete.evaluation.log import Evaluated
from gamete.evaluation.replies import Reply
from gamete.run.tables import titles
from gamete.run.tables.genes import GeneColumns
from gamete.run.tables.titles import AFTER, BEFORE, GENE, OUTPUT, Key, titles_of
from gamete.run.tables.values import as_cell, flatten
from gamete.spaces.rows.layout import Layout

#: A "solution", its named "outputs", and any facts, under their names in `titles`.
Entry = Mapping[str, Any]

_WORDS_AT_ONCE = 2**17


def decoded(layout: Layout, results: Iterable[Evaluated]) -> Iterator[tuple[Evaluated, Any]]:
    """Each result with its solution."""
    remaining = iter(results)
    while piece := list(islice(remaining, 1 + min(2000, _WORDS_AT_ONCE // layout.words))):
        genes = np.frombuffer(b"".join(result.genes for result in piece), np.uint64)
        yield from zip(piece, layout.decode(genes.reshape(len(piece), -1)).solutions(), strict=True)


def outputs_of(reply: Reply, goals: Goals) -> dict[str, Any]:
    return dict(zip(goals.outputs, reply.numbers or (), strict=False)) | (reply.extras or {})


def failure_of(reply: Reply, goals: Goals) -> tuple[str, str] | None:
    """The kind and the message, if a call failed."""
    if reply.kind:
        return reply.kind, reply.message
    if math.isfinite(sum(reply.numbers)):
        return None
    if any(map(math.isnan, reply.numbers)):
        return REASONS[NOT_A_NUMBER]
    return REASONS[INFINITE] if -math.inf in goals.signs * reply.numbers[: goals.count] else None


def entries_of(layout: Layout, goals: Goals, results: Iterable[Evaluated]) -> Iterator[Entry]:
    for result, solution in decoded(layout, results):
        kind, message = failure_of(result.reply, goals) or (None, None)
        yield {
            "id": None if result.id < 0 else result.id,
            "generation": result.generation,
            "solution": solution,
            "outputs": outputs_of(result.reply, goals),
            "status": titles.FAILED if kind else titles.DONE,
            "kind": kind,
            "message": message,
        } | ({"origin": result.origin} if result.origin else {})


def frame_columns(
    layout: Layout, outputs: Iterable[str], entries: Iterable[Entry]
) -> dict[str, list[Any]]:
    """The data of a DataFrame, which has the options themselves."""
    genes, listed = GeneColumns(layout), list(entries)
    keys = _keys(genes, outputs, listed)
    columns: dict[Key, list[Any]] = {key: [None] * len(listed) for key in keys}
    for at, entry in enumerate(listed):
        for key, value in _row(entry, genes.values).items():
            columns[key][at] = value
    return {title: columns[key] for key, title in titles_of(keys).items()}


def sheet_rows(
    layout: Layout, outputs: Iterable[str], entries: Callable[[], Iterable[Entry]]
) -> Iterator[list[Any]]:
    """An export's header and rows. `entries` is called twice, so that they need no memory."""
    genes = GeneColumns(layout)
    keys = _keys(genes, outputs, entries())
    yield list(titles_of(keys, exported=True).values())
    for entry in entries():
        row = _row(entry, genes.cells)
        yield [as_cell(row.get(key)) for key in keys]


def _keys(genes: GeneColumns, declared: Iterable[str], entries: Iterable[Entry]) -> list[Key]:
    outputs, facts = dict.fromkeys(declared), set[str]()
    for entry in entries:
        outputs |= flatten(entry["outputs"])
        facts.update(entry)
    before, after = ([key for key in keys if key[1] in facts] for keys in (BEFORE, AFTER))
    return [*before, *((GENE, t) for t in genes.titles), *((OUTPUT, t) for t in outputs), *after]


def _row(entry: Entry, columns_of: Callable[[Any], dict[str, Any]]) -> dict[Key, Any]:
    row = {key: entry[key[1]] for key in (*BEFORE, *AFTER) if key[1] in entry}
    row |= {(GENE, title): x for title, x in columns_of(entry["solution"]).items()}
    return row | {(OUTPUT, title): x for title, x in flatten(entry["outputs"]).items()}
