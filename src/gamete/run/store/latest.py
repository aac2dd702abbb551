"""Adding to a stored result the evaluations that were recorded after it was saved."""

from typing import Any

import numpy as np

from gamete.core.goals import Goals
from gamete.core.pareto import non_dominated
from gamete.evaluation.failures import KEPT
from gamete.jit.arrays import Array, Words
from gamete.run.recording.hall_of_fame import CAPACITY
from gamete.run.store.journal import read_extras

COLUMNS = "id, generation, genes, outputs, extras, kind, message, seconds"
_GENERATION, _GENES, _OUTPUTS, _EXTRAS, _KIND, _MESSAGE = range(1, 7)


def catch_up(
    summary: dict[str, Any],
    arrays: dict[str, Array],
    rows: list[Any],
    goals: Goals,
    settings: dict[str, Any],
) -> None:
    """Update the summary and its arrays in place, all but the history."""
    failed, rest = [row for row in rows if row[_KIND]], [row for row in rows if not row[_KIND]]
    summary["evaluations"] += len(rows)
    summary["failure_count"] += len(failed)
    summary["generations"] = max([summary["generations"], *(row[_GENERATION] for row in rows)])
    listed = failed[: KEPT - len(summary["failures"])]
    summary["failures"] += [[row[_KIND], row[_MESSAGE]] for row in listed]
    arrays["failed"] = _with_genes(arrays["failed"], listed)
    # One lucky draw must not displace a mean, nor an old value the last generation's best.
    if rest and not (len(arrays["genes"]) and (settings["noisy"] or settings["dynamic"])):
        _admit(summary, arrays, rest, goals)


def _admit(
    summary: dict[str, Any], arrays: dict[str, Array], rows: list[Any], goals: Goals
) -> None:
    outputs = np.frombuffer(b"".join(row[_OUTPUTS] for row in rows)).reshape(len(rows), -1)
    bounded = np.clip(outputs[:, goals.count :], -1e308, 1e308)
    excesses = np.maximum(goals.bounds[:, 0] - bounded, bounded - goals.bounds[:, 1])
    chosen = np.flatnonzero((excesses <= 0).all(axis=1))
    old = len(arrays["genes"]) if summary["feasible"] else 0
    if len(chosen):
        summary["feasible"] = True
    elif len(arrays["genes"]):
        return
    else:
        chosen = np.maximum(excesses, 0).max(axis=1).argmin(keepdims=True)
    genes = _with_genes(arrays["genes"][:old], [rows[at] for at in chosen])
    values = np.concatenate([arrays["values"][:old], outputs[chosen, : goals.count]])
    cost = goals.signs * values
    if goals.count > 1:
        kept = np.flatnonzero(non_dominated(cost))
    else:
        kept = np.sort(np.unique(genes, axis=0, return_index=True)[1])
    kept = kept[np.lexsort(cost[kept].T[::-1])][: CAPACITY if goals.count == 1 else None]
    arrays["genes"], arrays["values"] = genes[kept], values[kept]
    summary["extras"] = [
        summary["extras"][at]
        if at < old
        else dict(
            zip(goals.constraints, outputs[chosen[at - old], goals.count :].tolist(), strict=True)
        )
        | read_extras(rows[chosen[at - old]][_EXTRAS])
        for at in kept[: 1 if goals.count == 1 else None]
    ]
    if kept[0] >= old:
        best = chosen[kept[0] - old]
        named = dict(zip(goals.names, outputs[best].tolist(), strict=True))
        summary["outputs"] = named | summary["extras"][0]
        summary["excesses"] = dict(zip(goals.constraints, excesses[best].tolist(), strict=True))


def _with_genes(genes: Words, rows: list[Any]) -> Words:
    added = np.frombuffer(b"".join(row[_GENES] for row in rows), np.uint64)
    return np.concatenate([genes, added.reshape(len(rows), genes.shape[1])])
