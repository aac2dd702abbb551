"""Adding to a stored result the evaluations that were recorded after it was saved."""

import math
from typing import Any

import numpy as np

from gamete.core.goals import Goals
from gamete.core.state import Context
from gamete.evaluation.failures import KEPT
from gamete.evaluation.scoring import score_rows
from gamete.jit.arrays import Array, Floats
from gamete.run.recording.recorders import Recorders
from gamete.run.results.archive import Archive
from gamete.run.store.file.rows import Row, genes_of, outputs_of
from gamete.spaces.rows.layout import Layout


def catch_up(
    summary: dict[str, Any],
    arrays: dict[str, Array],
    rows: list[Row],
    layout: Layout,
    goals: Goals,
    settings: dict[str, Any],
) -> None:
    """Update the summary and its arrays in place, all but the history."""
    failed, rest = [row for row in rows if row.kind], [row for row in rows if not row.kind]
    summary["evaluations"] += len(rows)
    summary["failure_count"] += len(failed)
    summary["generations"] = max([summary["generations"], *(row.generation for row in rows)])
    listed = failed[: KEPT - len(summary["failures"])]
    summary["failures"] += [[row.kind, row.message] for row in listed]
    arrays["failed"] = np.concatenate([arrays["failed"], genes_of(listed, layout.words)])
    if rest and goals.bins:
        _fill_cells(summary, arrays, rest, layout, goals)
    # One lucky draw must not displace a mean, nor an old value the last generation's best.
    if rest and not (len(arrays["genes"]) and (settings["noisy"] or settings["dynamic"])):
        _record(summary, arrays, rest, layout, goals)


def stored_archive(
    summary: dict[str, Any], arrays: dict[str, Array], layout: Layout, goals: Goals
) -> Archive:
    genes = arrays.get("archive/genes", np.zeros((0, layout.words), np.uint64))
    outputs = arrays.get("archive/outputs", np.zeros((0, len(goals.outputs))))
    cells = arrays.get("archive/cells", np.zeros(0, np.int64))
    others = summary.get("archive") or [{}] * len(cells)
    return Archive(cells, genes, outputs, others, goals, layout)


def _fill_cells(
    summary: dict[str, Any], arrays: dict[str, Array], rows: list[Row], layout: Layout, goals: Goals
) -> None:
    """Give the stored archive's entries, and then the rows, to an archive such as a run has."""
    saved = stored_archive(summary, arrays, layout, goals)
    offered = np.concatenate([saved._genes, genes_of(rows, layout.words)])
    outputs = np.concatenate([saved._outputs, outputs_of(rows, len(goals.outputs))])
    others = saved._others + [row.other_outputs() for row in rows]
    # In the place of its genes, each goes in as its position in these.
    positions = np.zeros_like(offered)
    positions[:, 0] = np.arange(len(offered))
    recorders = Recorders(Context(0, float(goals.signs[0])), layout, goals)
    assert recorders.archive
    recorders.adder_of(positions, score_rows(goals, outputs), outputs, [recorders.archive])()
    arrays["archive/cells"], positions, arrays["archive/outputs"] = recorders.archive.entries()
    arrays["archive/genes"] = offered[positions[:, 0]]
    summary["archive"] = [others[at] for at in positions[:, 0].tolist()]


def _record(
    summary: dict[str, Any], arrays: dict[str, Array], rows: list[Row], layout: Layout, goals: Goals
) -> None:
    """Give the stored solutions, and then the rows, to the recorders that a run has."""
    context, saved = Context(0, float(goals.signs[0])), len(arrays["genes"])
    recorders, count = Recorders(context, layout, goals), goals.count
    recorders.best.scales[:] = summary.get("scales", 0.0)
    genes = np.concatenate([arrays["genes"], genes_of(rows, layout.words)])
    outputs = np.concatenate(
        [_saved_outputs(summary, arrays["values"], goals), outputs_of(rows, len(goals.outputs))]
    )
    recorders.adder_of(genes, score_rows(goals, outputs), outputs)()
    places = {genes[at].tobytes() + outputs[at].tobytes(): at for at in range(len(genes))[::-1]}

    def extras(at: int) -> dict[str, Any]:
        if at < saved:
            return dict(summary["extras"][at])
        limited = zip(goals.outputs[count:], outputs[at, count:].tolist(), strict=True)
        return dict(limited) | rows[at - saved].other_outputs()

    best, (front, front_outputs) = recorders.best, recorders.front()
    if (at := places[best.genes.tobytes() + best.outputs.tobytes()]) >= saved:
        summary["outputs"] = dict(zip(goals.outputs, best.outputs.tolist(), strict=True)) | extras(
            at
        )
        summary["excesses"] = dict(
            zip(goals.constraints, best.scores[count:].tolist(), strict=False)
        )
    summary["feasible"] = not math.isnan(context.counters.best)
    summary["extras"] = [
        extras(places[row.tobytes() + numbers.tobytes()])
        for row, numbers in zip(front, front_outputs, strict=True)
    ]
    arrays["genes"], values = recorders.top() if count == 1 else (front, front_outputs[:, :count])
    arrays["values"] = values.reshape(-1, count)


def _saved_outputs(summary: dict[str, Any], values: Floats, goals: Goals) -> Floats:
    """Only the objectives of feasible solutions are saved. Any output within the limits will do."""
    outputs = np.zeros((len(values), len(goals.outputs)))
    outputs[:, : goals.count] = values.reshape(-1, goals.count)
    for at, name in enumerate(goals.constraints):
        within = np.clip(0.0, *goals.bounds[at])
        outputs[:, goals.count + at] = (
            within if summary["feasible"] else summary["outputs"].get(name)
        )
    return outputs
