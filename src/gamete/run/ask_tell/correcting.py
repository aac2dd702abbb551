"""Making a study what it would be, had a result been told otherwise."""

from gamete.evaluation.log import KNOWN, Evaluated
from gamete.jit.arrays import Ints, Words
from gamete.run import outside
from gamete.run.ask_tell.session import Session
from gamete.run.engine import Engine


def restart_with(
    engine: Engine,
    session: Session,
    results: list[Evaluated],
    corrected: list[int],
    pending: tuple[Ints, Words, int],
) -> None:
    """No search can unlearn a result, so a new one learns them all. Twice does no harm.

    Args:
        corrected: The places in `results` of those that have changed.
        pending: What `Session.inherit` takes.
    """
    state, counters = engine.context.state, engine.context.counters
    for place in corrected:
        engine.queue.evaluations.correct(results[place])
    unused = Engine(engine.layout, engine.settings, None)
    Session(unused)
    blank = unused.context.state.arrays
    state.take_up({k: v for k, v in blank.items() if not k.startswith(("clock", "history/"))})
    for document in state.documents.values():
        document.clear()
    counters.evaluations = counters.failures = 0
    session.inherit(*pending)
    outside.count(engine, results)
    outside.teach_anew(engine, results)
    since = sum(result.origin != KNOWN for result in results[: min(corrected) + 1])
    engine.recorder.history.correct(outside.costs_by_evaluation(engine, results), since)
