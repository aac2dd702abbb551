"""The search round any algorithm that keeps luck out of the result.

While evaluations are few and a model serves the space, the result is what the model makes of them,
and hardly any is a repeat. Later it comes from a race among contenders that are repeated.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gamete.algorithms.modelling.limits import MAX_GENES, modelled_genes
from gamete.algorithms.protocol.composite import OWN, CompositeSearch, start_inner
from gamete.algorithms.protocol.search import Algorithm, Phase, Search, Task
from gamete.algorithms.wrappers.noisy.front_race import FrontRace
from gamete.algorithms.wrappers.noisy.race import ContenderRace
from gamete.algorithms.wrappers.noisy.regression import Regression
from gamete.core.blas import on_one_thread
from gamete.core.counters import progress
from gamete.core.state import Context
from gamete.jit.arrays import Floats, Words
from gamete.jit.records import Record, record

if TYPE_CHECKING:
    from gamete.algorithms.wrappers.noisy.smoothing import Smoother

#: The share of evaluations that are repeats on the way: with a horizon, without one, and while the
#: search gains far more than the noise.
_SHARE, _OPEN_SHARE, _GAINING_SHARE = 0.06, 0.2, 0.02
#: The last share of the horizon goes wholly to the contenders, and its end to the winner alone.
_FINAL, _CONFIRMING = 0.13, 0.04
_FEW_REPEATS, _MOST_REPEATS = 8, 64
#: With a model, repeats begin at the first count and have their whole share at the last. The result
#: is the model's up to the second.
_FIRST_REPEAT, _MODELLED, _ALL_REPEATS = 120, 160, 200
#: From here on, a repeat now and then shows whether there is noise at all, until one does.
_FIRST_CHECK = 8
#: A model names the favourite up to so many evaluations, in runs of up to this horizon.
_MODEL_CAPACITY, _MODEL_HORIZON = 400, 2000
#: A new favourite is named each time that the evaluations have grown by this factor.
_NOMINATING = 1.25
_SEARCHING, _RACING, _CONFIRMING_WINNER = range(3)


@record
class RepeatSchedule(Record):
    stage: int
    results: int
    gained_at: int  # What `results` was at the search's last clear gain,
    nominated_at: int  # when the favourite was named,
    checked_at: int  # and when a repeat last looked for noise.
    owed: float  # Repeats.


def start_noisy(algorithm: Algorithm, task: Task, context: Context) -> Search:
    inner = start_inner(algorithm, task, context.within("inner"))
    spare = max(_MOST_REPEATS, len(inner.bred)) + task.concurrency
    composite = CompositeSearch(task, context, [inner], spare)
    noisy = _Noisy(task, context, composite)
    context.batch.size = inner.batch.size
    search = inner.search
    phase = Phase(propose=[noisy.propose], update=[noisy.update])
    outer = composite.search(search.algorithm, search.genes, search.scores, phase)
    size = search.generation_size or inner.batch.size
    return replace(outer, incumbents=noisy.incumbents, learn=noisy.learn, generation_size=size)


class _Noisy:
    def __init__(self, task: Task, context: Context, composite: CompositeSearch) -> None:
        self._task, self._counters, self._composite = task, context.counters, composite
        self._schedule = context.record("schedule", RepeatSchedule())
        self._race = (ContenderRace if task.goals.count == 1 else FrontRace)(
            task, context.within("race")
        )
        self._regression: Regression | None = None
        self._smoother: Smoother | None = None
        if 0 < modelled_genes(task.layout) <= MAX_GENES:
            if task.goals.count == 1:
                self._regression = Regression(task, context.within("regression"))
            if not _MODEL_HORIZON < self._counters.horizon_evaluations < math.inf:
                from gamete.algorithms.wrappers.noisy import smoothing  # It imports SciPy.

                self._smoother = smoothing.Smoother(task, context.within("model"), _MODEL_CAPACITY)
        table = self._race.contenders
        self.incumbents: tuple[Words, Floats] = (
            context.array("incumbent genes", table.genes.shape, np.uint64),
            context.array("incumbent scores", table.means.shape),
        )
        self.incumbents[1][:] = math.nan
        self._nominate, self._estimate = map(
            on_one_thread, (self._name_favourite, self._list_fitted)
        )

    def propose(self) -> None:
        composite, schedule, race = self._composite, self._schedule, self._race
        width, planned = self._task.concurrency, self._counters.horizon_evaluations
        composite.clear()
        room = self._move_on()
        if schedule.stage == _SEARCHING:
            candidates = composite.inner[0].ask()[: int(min(room, 2**62))]
            composite.offer_own(self._repeats_on_the_way(len(candidates)))
            composite.offer_candidates(0, candidates)
            return
        count = min(max(planned / 100 if planned < math.inf else 1, 1), _MOST_REPEATS, room)
        count = width * math.ceil(int(count) / width)
        is_racing = schedule.stage == _RACING or self._is_modelled
        composite.offer_own(race.choose(count, is_final=True) if is_racing else race.confirm(count))

    def _move_on(self) -> float:
        """Set the stage, and give the number of evaluations until the next: at least 1."""
        schedule, counters, before = self._schedule, self._counters, self._schedule.stage
        left, planned = 1 - progress(counters), counters.horizon_evaluations
        weight = self._weight(planned)
        final, confirming = _FINAL * weight, _CONFIRMING * weight
        if before == _SEARCHING and self._is_gaining:
            final = confirming = min(confirming, max(_FEW_REPEATS / planned, _CONFIRMING / 4))
        if isinstance(self._race, ContenderRace):
            final = max(final, 1.5 / planned)  # The favourite must be evaluated.
        schedule.stage = _SEARCHING
        if 0 < left <= final and self._race.contenders.entered.any():
            schedule.stage = _CONFIRMING_WINNER if left <= confirming else _RACING
        is_due = schedule.results >= max(_NOMINATING * schedule.nominated_at, _FIRST_REPEAT)
        if before == _SEARCHING and (schedule.stage != _SEARCHING or is_due):
            schedule.nominated_at = schedule.results
            self._nominate()
        edge = (final, confirming, 0)[schedule.stage]
        is_counted = planned < math.inf and left > edge
        return max(1, math.ceil((left - edge) * planned)) if is_counted else math.inf

    def _weight(self, evaluations: float) -> float:
        """How much of their share repeats get. A model learns more from a new solution."""
        rise = (evaluations - _FIRST_REPEAT) / (_ALL_REPEATS - _FIRST_REPEAT)
        return min(max(rise, 0), 1) if self._smoother else 1

    @property
    def _is_gaining(self) -> bool:
        """Whether the search has gained clearly of late, and so could use a final race's time."""
        return self._schedule.gained_at > (1 - 2 * _FINAL) * self._schedule.results

    def _repeats_on_the_way(self, offered: int) -> Words:
        schedule, counters, width = self._schedule, self._counters, self._task.concurrency
        has_end = 0 < progress(counters) < 1
        share = _GAINING_SHARE if self._is_gaining else _SHARE if has_end else _OPEN_SHARE
        if self._race.contenders.entered.any():
            schedule.owed += offered * self._weight(schedule.results) * share / (1 - share)
        count = int(schedule.owed // width) * width  # Whole rounds, so that no worker idles.
        schedule.owed -= count
        table = self._race.contenders
        if schedule.results >= max(_FIRST_CHECK, 2 * schedule.checked_at) and not table.vary:
            schedule.checked_at, count = schedule.results, max(count, int(table.entered.any()))
        if not count:
            return table.genes[:0]
        return self._race.choose(count, is_final=False)

    def _name_favourite(self) -> None:
        race, recommend = self._race, self._composite.inner[0].search.recommend
        if not isinstance(race, ContenderRace) or not race.contenders.entered.any():
            return
        # All of them race, and the last is the favourite.
        nominees: list[Words | None] = []
        with np.errstate(all="ignore"):
            if self._regression and self._schedule.results > _MODELLED:
                nominees.append(self._regression.optimum(race.leader, race.noise()[0]))
            nominees.append(recommend() if recommend else None)
            if self._smoother and self._schedule.results <= _MODEL_CAPACITY:
                nominees.append(self._smoother.optimum())
        for nominee in nominees:
            if nominee is not None:
                race.nominate(nominee)

    def update(self) -> None:
        composite = self._composite
        with np.errstate(all="ignore"):
            repeats = composite.scored(OWN)
            self._race.contenders.add_repeats(*repeats)
            self._take(*composite.scored(0), repeats)
        composite.deliver()

    def learn(self, genes: Words, scores: Floats) -> None:
        with np.errstate(all="ignore"):
            self._take(genes, scores, (genes[:0], scores[:0]))
        self._composite.learn(genes, scores)

    def _take(self, genes: Words, scores: Floats, repeats: tuple[Words, Floats]) -> None:
        """Take in new solutions and repeats, and list the incumbents."""
        schedule, race = self._schedule, self._race
        schedule.results += len(genes) + len(repeats[0])
        if len(genes):
            race.contenders.note_draws(scores)
            schedule.gained_at = (
                schedule.results if race.consider(genes, scores) else schedule.gained_at
            )
            if self._regression:
                self._regression.add(genes, scores)
        if self._smoother and schedule.results <= _MODEL_CAPACITY:
            self._smoother.add(genes, scores)
            self._smoother.add(*repeats)
        self.incumbents[0][:] = race.contenders.genes
        self.incumbents[1][:] = race.listed(is_confirming=schedule.stage == _CONFIRMING_WINNER)
        if self._is_modelled and race.contenders.vary:
            self._estimate()

    @property
    def _is_modelled(self) -> bool:
        return bool(self._smoother) and self._schedule.results <= _MODELLED

    def _list_fitted(self) -> None:
        if self._smoother and (estimates := self._smoother.estimates()):
            self.incumbents[1][:] = math.nan
            for listed, ranked in zip(self.incumbents, estimates, strict=True):
                listed[: len(ranked)] = ranked[: len(listed)]
