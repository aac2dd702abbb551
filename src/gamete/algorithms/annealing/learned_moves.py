"""Candidates by the spaces' own moves, and learning from their results which moves pay.

A move pays if it is accepted, changes the cost, and is not one that was accepted lately. So going
back and forth between a few solutions earns nothing, and does not lower the temperature.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gamete.algorithms.annealing.chain import (
    ALLOWANCE,
    NOVELTY,
    PASSED,
    RISE,
    VERSION,
    Chain,
    note_parent,
)
from gamete.algorithms.annealing.combining import Combined, combine, new_combined
from gamete.algorithms.annealing.cooling import Cooling
from gamete.algorithms.annealing.novelty import (
    Recent,
    is_repeat,
    new_recent,
    note_accepted,
    novelty,
)
from gamete.core.counters import Batch
from gamete.core.population import Population
from gamete.core.random import batch_stream, uniform, word
from gamete.core.state import Context
from gamete.jit.arrays import Array, Floats, Ints
from gamete.jit.intrinsics import copy_words
from gamete.jit.steps import Program, Step, execute, handle_of, step
from gamete.operators.default_moves import move_sets
from gamete.operators.moves.bandits import Bandits, draw_arm, new_bandits, pay
from gamete.operators.moves.harm import Forecasts, new_forecasts, train
from gamete.operators.moves.move_set import (
    BY_MEMORY,
    SCREENS,
    UNSCREENED,
    Request,
    Workbench,
    new_drafts,
    stream_of,
)
from gamete.operators.moves.notes import COUNT, ITEM, KIND, NOTE_WIDTH, PARTNER, SCREEN, SET
from gamete.operators.moves.partners import meet, new_partners
from gamete.spaces.rows.layout import Layout

#: The memory screens this share of the moves whatever it earns: it finds what the model overlooks.
_BY_MEMORY = 0.15
_ATTEMPTS = 4  # At a candidate that was not offered lately.
#: Rises, in temperatures: below the first a move is flat, and above the others all are alike.
_FLAT, _MOST_REWARD, _MOST_RISE = 0.02, 5.0, 300.0
#: A move's harm is the logarithm of its rise. A flat one is little better than a hopeless one.
_FLAT_HARM, _STALE_HARM = 4.5, 0.3


class Experience(NamedTuple):
    """What is learned. There is a bandit for each set of moves, and a last one for the screens."""

    bandits: Bandits
    forecasts: Forecasts
    partners: Array
    partner_rises: Array
    first_items: Ints  # For each set of moves, its first row of partners.


def learned_moves(
    layout: Layout, context: Context, rows: Population, chain: Chain, cooling: Cooling
) -> tuple[Step, list[Step]]:
    """A step that fills a batch, and those that learn from it before a candidate is adopted."""
    batch, sets = context.batch, move_sets(layout)
    first_items = np.cumsum([0, *(moves.items for _, moves in sets)])
    bandits = new_bandits(context, [*(moves.kinds for _, moves in sets), SCREENS])
    forecasts, (partners, rises) = new_forecasts(context), new_partners(context, first_items[-1])
    notes = rows.add_column("notes", NOTE_WIDTH, np.int64)[1:]
    request, shared = Request(), (rows.genes[1:].view(np.int64), notes, new_drafts())
    shares = (np.cumsum([0, *(moves.genes for _, moves in sets)]) / layout.size).tolist()
    steps: list[Step] = []
    for number, (_, moves) in enumerate(sets):
        learned = bandits.wheels[number], partners[first_items[number] :], forecasts
        own = moves.bind(Workbench(number, request, *shared, *learned), context.within(f"{number}"))
        if len(sets) > 1:
            low, high = shares[number : number + 2]
            own = [_in_share.bind(request, low, high, handle_of(Program(own)))]
        steps += own
    combined = new_combined(context.within("combined"), 1 + rows.rows // 8, layout.words, sets)
    recent, move = new_recent(context.within("recent"), layout), handle_of(Program(steps))
    making = combined, recent, bandits.wheels[-1], request, notes, move
    experience = Experience(bandits, forecasts, partners, rises, first_items)
    learn = _learn.bind(batch, chain.tags, cooling, notes, experience, recent)
    propose = _propose.bind(batch, context.key, chain, cooling, *making)
    return propose, [learn, combine.bind(batch, chain, combined)]


@step
def _in_share(request: Request, low: float, high: float, program: Any) -> None:
    if low <= uniform(stream_of(request), -1) < high:
        execute(program)


@step
def _propose(
    batch: Batch,
    key: int,
    chain: Chain,
    cooling: Cooling,
    combined: Combined,
    recent: Recent,
    screens: Array,
    request: Request,
    notes: Ints,
    move: Any,
) -> None:
    stream, words = batch_stream(key, batch.number), chain.genes.shape[1]
    request.version, request.describes = chain.state.version, cooling.draws > 1
    for row in range(batch.size):
        genes, tags, own = chain.genes[1 + row], chain.tags[row], word(stream, row)
        note_parent(chain, row)
        notes[row, SET] = -1
        if combined.used.count:
            combined.used.count -= 1
            copy_words(combined.genes[combined.used.count], genes, words)
            tags[ALLOWANCE] = combined.allowances[combined.used.count]
            continue
        request.row, request.screen, request.draws = row, UNSCREENED, 1
        if request.describes:
            request.screen = BY_MEMORY if uniform(own, -1) < _BY_MEMORY else draw_arm(screens, own)
        if request.screen != UNSCREENED:  # The memory knows few of the moves, so it needs more.
            request.draws = cooling.draws * (2 if request.screen == BY_MEMORY else 1)
        tags[NOVELTY] = 0
        for attempt in range(_ATTEMPTS):
            copy_words(chain.genes[0], genes, words)
            request.stream, notes[row, SET] = int(np.int64(word(own, attempt))), -1
            execute(move)
            if not (request.describes and is_repeat(recent, genes)):
                tags[NOVELTY] = novelty(recent, notes[row])
                break
            request.draws = max(request.draws // 2, 1)


@step
def _learn(
    batch: Batch,
    all_tags: Floats,
    cooling: Cooling,
    notes: Ints,
    experience: Experience,
    recent: Recent,
) -> None:
    bandits, partners, rises = experience.bandits, experience.partners, experience.partner_rises
    for row in range(batch.size if cooling.temperature else 0):
        note, tags = notes[row], all_tags[row]
        if note[SET] < 0 or tags[VERSION] < 0:
            continue
        ratio = tags[RISE] / cooling.temperature
        # Far from a good solution, a gain may be many temperatures large.
        most = max(_MOST_REWARD, 2 * cooling.mean_rise / cooling.temperature * (ratio < 0))
        reward = min(abs(ratio), most) * tags[PASSED] * tags[NOVELTY]
        pay(bandits, note[SET], note[KIND], reward)
        is_flat = abs(ratio) < _FLAT
        if note[COUNT]:
            pay(bandits, len(bandits.counts) - 1, note[SCREEN], reward)
            harm = _FLAT_HARM if is_flat else math.log(1 + min(max(ratio, 0.0), _MOST_RISE))
            train(experience.forecasts, note, harm + _STALE_HARM * (1 - tags[NOVELTY]))
        if tags[PASSED] and not is_flat:
            note_accepted(recent, note)
        if min(note[ITEM], note[PARTNER]) >= 0 and not is_flat:
            for own, other in ((note[ITEM], note[PARTNER]), (note[PARTNER], note[ITEM])):
                at = np.uint64(experience.first_items[note[SET]] + own)
                meet(partners[at], rises[at], other, min(max(tags[RISE], 0.0), 1e38))
