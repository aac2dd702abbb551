"""Saying what a command has understood, so that a slip of the finger shows at once."""

import json
from typing import Any

from gamete.evaluation.plain_data import plain
from gamete.evaluation.replies import Reply
from gamete.run.ask_tell.transaction import Change, Transaction
from gamete.run.tables.genes import GeneColumns
from gamete.run.tables.writing import failure_of, outputs_of

_MOST_NAMED, _LONGEST = 20, 200


def make_and_describe(study: Transaction, changes: list[Change]) -> list[str]:
    """A line for each change, in the order of the trials."""
    columns, ids = GeneColumns(study.layout), study.make(changes)

    def outcome(reply: Reply) -> str:
        if failure := failure_of(reply, study.goals):
            return f"failed ({' '.join(failure[1].split())})"
        return named(outputs_of(reply, study.goals))

    def line(trial: int, change: Change) -> str:
        told, text = study.told.get(trial), outcome(change.reply)
        if change.genes is not None:
            used = columns.cells(study.layout.solution(change.genes))
            if change.id is None:
                return f"trial {trial} added: {text}, at {named(used)}"
            old = columns.cells(told.solution if told else study.pending[trial])
            if changed := {title: x for title, x in used.items() if x != old.get(title)}:
                before = named({title: old[title] for title in changed if title in old})
                text += f", at {named(changed)}" + f" in place of {before}" * bool(before)
        if not told:
            return f"trial {trial}: {text}"
        verb = "withdrawn" if change.reply.kind else "corrected"
        return f"trial {trial} {verb}: {text}; it was {outcome(told.reply)}"

    return [line(*pair) for pair in sorted(zip(ids, changes, strict=True), key=lambda p: p[0])]


def named(values: dict[str, Any]) -> str:
    pairs = [f"{name}={_shown(value)}" for name, value in list(values.items())[:_MOST_NAMED]]
    return ", ".join(pairs + ["..."] * (len(values) > _MOST_NAMED))


def _shown(value: Any) -> str:
    text = (
        f"{value:.10g}"
        if isinstance(value, float)
        else json.dumps(plain(value), ensure_ascii=False)
    )
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
