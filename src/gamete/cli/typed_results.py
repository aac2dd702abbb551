"""The outputs and settings in the words of `gamete tell`, `add` and `amend`."""

import difflib
import re
from pathlib import Path
from typing import Any

from gamete.cli.sheet_telling import keeping_notes
from gamete.core.errors import InputError
from gamete.evaluation.log import ADDED
from gamete.evaluation.plain_data import read_outputs
from gamete.evaluation.replies import Reply
from gamete.jit.arrays import Words
from gamete.run.ask_tell.transaction import Change, Transaction
from gamete.run.known import read_reply
from gamete.run.tables.genes import GeneColumns
from gamete.run.tables.reading import ResultTable
from gamete.run.tables.titles import GENE, in_full
from gamete.run.tables.values import flatten


def told(study: Transaction, trial: int, words: list[str], why: str | None) -> Change:
    _require_known(study, trial)
    if why is not None:
        return Change(trial, Reply(None, 0.0, "reported", why), None)
    if trial in study.told:
        raise ValueError(f"id {trial} is not pending: it was told already. Use `gamete amend`")
    return Change(trial, read_reply(f"trial {trial}", _parsed(words), study.goals), None)


def added(study: Transaction, store: Path, words: list[str]) -> Change:
    settings, outputs = _split(study, _parsed(words))
    if not settings:
        titles = GeneColumns(study.layout).titles
        raise ValueError(f"give each gene and output as NAME=VALUE, such as {titles[0]}=...")
    genes = _genes(study, store, settings)
    return Change(None, read_reply("the added trial", outputs, study.goals), genes, ADDED)


def amended(study: Transaction, store: Path, trial: int, words: list[str]) -> Change:
    """What is not named stays as it was."""
    _require_known(study, trial)
    (settings, outputs), before = _split(study, _parsed(words)), study.told.get(trial)
    if before and isinstance(outputs, dict):
        _refuse_misspelt(study, outputs.keys() - (before.reply.extras or {}).keys())
        numbers = before.reply.numbers or ()
        outputs = dict(zip(study.goals.outputs, numbers, strict=False)) | outputs
    if before and before.reply.kind and not outputs:
        reply = before.reply
    else:
        reply = read_reply(f"trial {trial}", outputs, study.goals)
    genes = None
    if settings:
        solution = before.solution if before else study.pending[trial]
        cells = GeneColumns(study.layout).cells(solution)
        kept = {t: x for t, x in cells.items() if t.partition("[")[0] not in settings}
        genes = _genes(study, store, kept | settings)
    return Change(trial, keeping_notes(reply, before.reply) if before else reply, genes)


def _require_known(study: Transaction, trial: int) -> None:
    if trial not in study.pending and trial not in study.told:
        raise ValueError(f"id {trial} is not pending: it is unknown, as nobody asked for it")


def _refuse_misspelt(study: Transaction, names: set[str]) -> None:
    """A slip in a name would otherwise become a note, and correct nothing."""
    known = [*study.goals.outputs, *GeneColumns(study.layout).titles]
    for name in sorted(names - set(known)):
        if close := difflib.get_close_matches(name.lower(), known, 1, 0.75):
            raise ValueError(f"{name!r} is no gene or output. Did you mean {close[0]!r}?")


def _split(study: Transaction, parsed: Any) -> tuple[dict[str, Any], Any]:
    """The genes by their titles, and the outputs."""
    if not isinstance(parsed, dict):
        return {}, parsed
    parts = GeneColumns(study.layout).parts
    titles = {title for part in parts for title in (part.name, *part.titles)}
    settings: dict[str, Any] = {}
    outputs: dict[str, Any] = {}
    for name, value in parsed.items():
        inner = {name: value} if name in titles else flatten(value, name.removeprefix("gene."))
        if name not in study.goals.outputs and inner and inner.keys() <= titles:
            settings |= inner
        else:
            outputs[name] = value
    return settings, outputs


def _genes(study: Transaction, store: Path, settings: dict[str, Any]) -> Words:
    """Settings are read as a sheet's row is."""
    header = [in_full((GENE, title)) for title in settings]
    row = ResultTable.from_values(store, header, [[*settings.values()]], study.layout, study.goals)
    try:
        return row.row_of_genes(0)
    except InputError as error:
        cause = str(error).removeprefix(str(store)).replace(", row 1, column 'gene.", ": '")
        raise ValueError(
            re.sub("no column is named (.*), only .*", r"give \1", cause[2:])
        ) from None


def _parsed(words: list[str]) -> Any:
    try:
        if words[0].lstrip().startswith("{") or not all("=" in word for word in words):
            return read_outputs(" ".join(words))
        pairs = [word.partition("=")[::2] for word in words]
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a name is given twice")
        return {name: _number_or_text(text) for name, text in pairs}
    except ValueError as error:
        raise ValueError(
            f"{' '.join(words)!r} must be numbers such as 1.5, NAME=NUMBER pairs or a JSON object:"
            f" {error}"
        ) from None


def _number_or_text(text: str) -> Any:
    """Text is a note, which is refused later if its name is an objective's."""
    if re.match(r"0\d|.*_", text):  # A label such as 007 or 1_2, which Python reads as a number.
        return text
    try:
        return int(text) if text.isdecimal() else read_outputs(text)
    except ValueError:
        return text
