"""Which genes matter: Sobol's total effects, in a model of the recorded evaluations."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from threadpoolctl import threadpool_limits

from gamete.core.goals import Goals
from gamete.evaluation.log import Evaluated
from gamete.jit.arrays import Array, Floats, Ints, Words
from gamete.run.tables.values import item_titles
from gamete.spaces.rows.layout import Layout
from gamete.spaces.rows.parts import Part
from gamete.surrogates.response import Response

FEWEST_RESULTS, MAX_FEATURES = 5, 2000
_MOST_RESULTS, _MOST_CELLS, _DRAWS, _DRAWN_CELLS = 20_000, 4_000_000, 4096, 100_000
_COVERED, _LANDMARKS = 0.2, 8


def recorded(
    layout: Layout, goals: Goals, results: Iterable[Evaluated], most: int
) -> tuple[list[Evaluated], Words, Floats]:
    """The first results, their genes, and their outputs, with NaN for a failure's."""
    first, failed = list(islice(results, most)), [np.nan] * len(goals.outputs)
    genes = np.frombuffer(b"".join(result.genes for result in first), np.uint64)
    outputs = np.array([result.reply.numbers or failed for result in first])
    return first, genes.reshape(-1, layout.words), outputs.reshape(-1, len(failed))


def importances(
    layout: Layout, goals: Goals, results: Iterable[Evaluated], columns: list[int]
) -> dict[str, float]:
    """The mean of the shares for these columns of the outputs."""
    if (width := sum(p.space.feature_count or p.space.size for p in layout.parts)) > MAX_FEATURES:
        raise ValueError(
            f"importances() takes up to {MAX_FEATURES:,} genes and options, and not {width:,}"
        )
    _, genes, outputs = recorded(
        layout, goals, results, min(_MOST_RESULTS, _MOST_CELLS // max(width, layout.words))
    )
    are_finite = np.isfinite(outputs[:, columns]).all(axis=1)
    if (count := np.count_nonzero(are_finite)) < FEWEST_RESULTS:
        raise ValueError(
            f"importances() needs {FEWEST_RESULTS} recorded evaluations that succeeded, and there"
            f" are {count}"
        )
    genes, outputs = genes[are_finite], outputs[are_finite]
    drawn = np.zeros(
        (
            2 * min(_DRAWS, _DRAWN_CELLS // width, 1 + _MOST_CELLS // 4 // layout.words),
            layout.words,
        ),
        np.uint64,
    )
    layout.draw(np.random.default_rng(0), drawn)
    inputs = ModelInputs(layout, genes, drawn)
    with threadpool_limits(1, "blas"):
        models = [Response(inputs(genes), outputs[:, column]) for column in columns]
        effects = _total_effects(inputs, models, drawn)
    totals = effects.sum(axis=0)
    shares = (effects / np.where(totals > 0, totals, 1)).sum(axis=1) / max(1, sum(totals > 0))
    return {inputs.names[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}


class ModelInputs:
    """Solutions as a model's inputs, from 0 to 1, given those that were tried and random ones.

    Attributes:
        names: Those of the genes. A part whose items depend on each other, as in an order, has one.
        owners: For each input, the number of its name.
    """

    def __init__(self, layout: Layout, genes: Words, drawn: Words) -> None:
        self.layout, blocks = layout, list(self._blocks(layout, genes))
        self.names: list[str] = []
        self.firsts, owners = [0], []
        for part, block in zip(layout.parts, blocks, strict=True):
            space, name = part.space, part.name or "x"
            by_item = space.scale or space.gene_bits < 64 or space.alleles()
            owners.append(
                len(self.names) + (_items(part) if by_item else np.zeros(block.shape[1], np.int64))
            )
            self.names += item_titles(name, space.shape if by_item else ())
            self.firsts.append(len(self.names))
        self.owners: Ints = np.concatenate(owners)
        tried, whole = _range(blocks), _range(self._blocks(layout, drawn))
        # A search that stayed near a guess, in wide bounds, says nothing of the rest of them.
        with np.errstate(all="ignore"):
            is_covered = np.ptp(tried, axis=0) >= _COVERED * np.ptp(whole, axis=0)
        self._tried = np.where(is_covered, _range([np.vstack([tried, whole])]), tried)
        self._drawn = np.where(is_covered, self._tried, whole)

    def __call__(self, genes: Words, *, are_drawn: bool = False) -> Floats:
        raw = np.hstack(list(self._blocks(self.layout, genes)))
        low, high = self._drawn if are_drawn else self._tried
        with np.errstate(all="ignore"):
            scaled = np.where(self._tried[0] < self._tried[1], (raw - low) / (high - low), 0.5)
        return np.asarray(np.nan_to_num(scaled.clip(0, 1), nan=0.5))

    @staticmethod
    def _blocks(layout: Layout, genes: Words) -> Iterator[Floats]:
        """Each part's inputs, unscaled, with NaN where it is inactive."""
        decoder = layout.decode(genes)
        for part, buffer, active in zip(
            layout.parts, decoder.buffers, decoder.active.T, strict=True
        ):
            block = _features(part, buffer.reshape(len(genes), -1), genes).astype(np.float64)
            block[~active] = np.nan
            yield block


def _range(blocks: Iterable[Floats]) -> Floats:
    """Each column's lowest and highest value, as two rows."""
    values = np.hstack(list(blocks))
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])


def _items(part: Part) -> Ints:
    if not part.space.feature_count:
        return np.arange(part.space.size)
    return np.asarray(part.space.feature_columns().gene, np.int64)


def _features(part: Part, buffer: Array, genes: Words) -> Array:
    space = part.space
    if space.feature_count:
        gene, option, log = np.broadcast_arrays(*space.feature_columns()[:3])
        values = space.feature_values(buffer)[:, gene].astype(np.float64)
        np.log(values, out=values, where=log.astype(bool))
        return np.where(option >= 0, values == option, values)
    if space.shape and (lengths := space.lengths(buffer)) is not None:
        is_used = np.arange(space.size) < lengths[:, None]
        return np.column_stack([np.where(is_used, buffer[:, : space.size], np.nan), lengths])
    matrix, first, last = part.genes(genes)
    if (
        not space.shape and space.words > 1
    ):  # A program, say, is known by its size and its distances.
        rows = matrix[:, first:last]
        marks = space.draw(np.random.default_rng(0), _LANDMARKS)
        distances = [space.distance(rows, np.tile(mark, (len(rows), 1))) for mark in marks]
        return np.column_stack([*distances, np.count_nonzero(rows, axis=1)])
    return buffer if space.gene_bits < 64 else matrix[:, first:last]


def _total_effects(inputs: ModelInputs, models: list[Response], drawn: Words) -> Floats:
    """For each name and model, the mean square of the change when that gene is drawn again."""
    layout, count = inputs.layout, len(drawn) // 2
    points = inputs(drawn[:count], are_drawn=True)
    before = [model(points) for model in models]
    effects = np.zeros((len(inputs.names), len(models)))
    for part, first, last in zip(layout.parts, inputs.firsts, inputs.firsts[1:], strict=False):
        mixed, words = drawn[:count].copy(), slice(part.first, part.first + part.space.words)
        mixed[:, words] = drawn[count:, words]
        other = inputs(mixed, are_drawn=True)
        for name in range(first, last):
            # A whole part takes along the genes that it switches on or off.
            moved = other if last - first == 1 else np.where(inputs.owners == name, other, points)
            effects[name] = [
                np.mean((m(moved) - y) ** 2) for m, y in zip(models, before, strict=True)
            ]
    return effects
