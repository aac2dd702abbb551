"""A result as plain data, whose meaning no change to an algorithm alters."""

from typing import Any

import numpy as np

from gamete.jit.arrays import Array, Ints, Words
from gamete.run.engine import Engine
from gamete.run.results.result import Result
from gamete.run.store.outputs import encode_outputs

HISTORY = ("generation", "evaluations", "best", "mean", "std")
TRACE = ("generation", "evaluations", "genes", "scores")


def summarise(
    engine: Engine, result: Result | None, reason: str, pending: tuple[Ints, Words] | None
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The document "result", and the arrays under "result/"."""
    counters, log, goals = engine.context.counters, engine.queue.log, engine.settings.goals
    no_genes = np.zeros((0, engine.layout.words), np.uint64)
    failures = result.failures if result else log.failures()
    document = {
        "stop_reason": reason,
        "evaluations": counters.evaluations,
        "generations": result.generations if result else 0,
        "seconds": counters.seconds,
        "cache_hits": counters.cache_hits,
        "failure_count": counters.failures,
        "failures": [[failure.kind, failure.message] for failure in failures],
        "feasible": bool(result and result.feasible),
        "excesses": encode_outputs(result.violations._all if result else {}),
        "outputs": encode_outputs(result._outputs if result else {}),
        "recipe": engine.recorder.recipe,
        "scales": engine.recorder.solutions.best.scales.tolist(),
        "rates": list(result.trace.rates) if result else [],
        "extras": encode_outputs(result.front.extras if result else []),
    }
    genes, values = no_genes, np.zeros((0, goals.count))
    if result and goals.count > 1:
        genes, values = result._front_genes, result.front.values
    elif result:
        genes, values = result._hall_of_fame[0], result._hall_of_fame[1][:, None]
    ids, waiting = pending or (np.zeros(0, np.int64), no_genes)
    arrays = {"genes": genes, "values": values, "failed": log.rows.genes[: len(failures)]}
    arrays |= {"pending/ids": ids, "pending/genes": waiting}
    if result and result._optima:
        arrays["optima/genes"], arrays["optima/values"] = result._optima
    elif engine.search.optima:
        arrays["optima/genes"], arrays["optima/values"] = no_genes, np.zeros(0)
    if result and result._archive is not None:
        archive = result._archive
        document["archive"] = encode_outputs(archive._others if any(archive._others) else [])
        arrays |= {"archive/cells": archive.cells, "archive/genes": archive._genes}
        arrays["archive/outputs"] = archive._outputs
    for name in HISTORY:
        arrays[f"history/{name}"] = getattr(result.history, name) if result else np.zeros(0)
    if result:
        arrays |= {f"trace/{name}": getattr(result.trace, name) for name in TRACE}
        arrays["trace/rates"] = np.array(list(result.trace.rates.values()), np.float64)
    return document, arrays
