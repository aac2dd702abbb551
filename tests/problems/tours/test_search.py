"""Both searches, on every kind of tour, against plain code."""

import itertools
import math
import threading

import numpy as np
import pytest

import gamete as gm
from gamete.evaluation.evaluators.choice import choose_evaluator
from gamete.problems import EAX, OrOpt, Tour
from gamete.problems.tours import neighbours
from gamete.problems.tours.eax.cycles import new_cycles, trace_cycles
from gamete.run.engine import Engine
from gamete.run.runner import run
from gamete.run.settings import Settings
from gamete.spaces.rows.layout import Layout
from tests.support.fitness import assert_same_run


def scattered(count, seed=0):
    return np.random.default_rng(seed).integers(0, 10_000, (count, 2))


def length(matrix, order, closed=True):
    order = list(order)
    return sum(matrix[a][b] for a, b in itertools.pairwise(order + order[:closed]) if a != b)


def distances(points):
    return [[math.dist(a, b) for b in points] for a in points]


def has_edges(order, edges, closed, directed):
    legs = set(itertools.pairwise([*order, *order[:closed]]))
    return all((a, b) in legs or (not directed and (b, a) in legs) for a, b in edges)


ROUTES = [
    {},
    {"start": -1},
    {"open": True},
    {"open": True, "start": -1},
    {"end": 0},
    {"start": -1, "end": 0},
    {"start": 1, "end": 0, "fixed": [(2, 0), (1, 3)]},
    {"end": 0, "fixed": [(3, 2), (2, 0)]},
    {"fixed": [(0, 2), (2, 1)]},
    {"fixed": [(0, 2), (3, 1)], "open": True, "start": 0},
]


@pytest.mark.parametrize("route", ROUTES, ids=str)
@pytest.mark.parametrize("kind", ["points", "crowded", "symmetric", "asymmetric"])
def test_both_searches_find_what_trying_every_order_finds(kind, route):
    edges, end = route.get("fixed", []), route.get("end")
    closed = not route.get("open") and end is None
    for count in range(4 if edges else 1 if end is None else 2, 8):
        rng, points = np.random.default_rng(count), scattered(count, count)
        points[2:] = points[2:] if kind != "crowded" else points[-1]
        matrix, cities = distances(points), {"points": points}
        if kind.endswith("symmetric"):
            matrix = rng.integers(0, 1000, (count, count))
            matrix = matrix + matrix.T if kind == "symmetric" else matrix
            cities = {"matrix": matrix}
        start = route["start"] % count if "start" in route else None
        tour = Tour(**cities, **{**route, "start": start})
        allowed = {
            order: length(matrix, order, closed)
            for order in itertools.permutations(range(count))
            if start in (None, order[0])
            and end in (None, order[-1])
            and has_edges(order, edges, closed, kind == "asymmetric")
        }
        for algorithm in (EAX(tour), gm.GA(20, improve=OrOpt(tour))):
            result = gm.solve(tour, algorithm=algorithm, max_generations=5, seed=1)
            assert result.value == pytest.approx(min(allowed.values()))
            assert result.value == pytest.approx(allowed[tuple(result.best)])


def hidden_tour(count, directed):
    """Legs cost 10 or more, and those of one tour 10. There are many other cheap legs."""
    rng = np.random.default_rng(3)
    matrix, order = rng.integers(10, 10 + count // 3, (count, count)), rng.permutation(count)
    matrix[order, np.roll(order, 1)] = 10
    return Tour(matrix=matrix if directed else np.minimum(matrix, matrix.T)), 10 * count


def lattice():
    """A square lattice of even side has a tour of unit steps."""
    return Tour(list(itertools.product(range(30), repeat=2))), 900


@pytest.mark.parametrize("known", [lattice, lambda: hidden_tour(300, directed=True)])
def test_crossover_reaches_an_optimum_that_local_search_misses(known):
    tour, optimum = known()
    result = gm.solve(tour, algorithm=EAX(tour, 60), target=optimum, seed=1)
    assert result.history.best[0] > optimum == result.value


def test_ab_cycles_use_each_edge_of_only_one_parent_once():
    rng, size = np.random.default_rng(0), 40
    orders = rng.permutation(size), rng.permutation(size)
    links = np.zeros((2, size, 2), np.int32)
    for own, order in zip(links, orders, strict=True):
        own[order] = np.column_stack([np.roll(order, 1), np.roll(order, -1)])
    cycles, walk = new_cycles(size)
    with np.errstate(over="ignore"):
        count = trace_cycles(*links, np.uint64(5), size, walk, cycles)
    traced = [], []
    for first, stop in itertools.pairwise(cycles.starts[: count + 1]):
        nodes = cycles.nodes[first:stop].tolist()
        for step, edge in enumerate(itertools.pairwise(nodes + nodes[:1])):
            traced[step % 2].append(tuple(sorted(edge)))
    a, b = ({tuple(sorted(e)) for e in zip(o, np.roll(o, 1), strict=True)} for o in orders)
    assert (sorted(traced[0]), sorted(traced[1])) == (sorted(a - b), sorted(b - a))


def test_local_search_leaves_no_2_opt_or_or_opt_move():
    points = scattered(11)  # So few that every other city is a neighbour.
    tour, matrix = Tour(points), distances(points)
    orders = [np.random.default_rng(seed).permutation(11) for seed in range(10)]
    for _ in range(3):  # Cities away from a move are not tried again within one search.
        orders = gm.mutate(OrOpt(tour), tour.space, orders)
    for order in map(list, orders):
        for first, stop in itertools.combinations(range(12), 2):
            piece, rest = order[first:stop], order[:first] + order[stop:]
            for at, turned in itertools.product(range(len(rest)), (piece, piece[::-1])):
                assert length(matrix, rest[:at] + turned + rest[at:]) > length(matrix, order) - 1e-9


@pytest.mark.parametrize("closed", [True, False])
def test_the_tree_finds_the_nearest_and_a_way_out_of_a_cluster(monkeypatch, closed):
    monkeypatch.setattr(neighbours, "_TRY_ALL_UP_TO", 0)
    points = scattered(600) + 10**6 * (np.arange(600) % 2)[:, None]
    tour = Tour(points, open=not closed)
    node_map, near = tour.network.node_map, tour.neighbours
    for city, row in enumerate(distances(points)):
        nearest = sorted(row)[int(closed) :][: neighbours.NEAREST]
        assert near.costs[node_map.node_of[city], : len(nearest)] == pytest.approx(nearest)
    assert (near.costs[:600] > 10**6).any()


TOUR = Tour(scattered(300), distance="rounded")


def engine_for(tour, algorithm, **keywords):
    layout = Layout(tour.space)
    settings = Settings(layout, {"value": "min"}, {"seed": 2, "algorithm": algorithm, **keywords})
    return Engine(layout, settings, choose_evaluator(tour, layout, False))


def test_threads_do_not_change_a_run():
    one, three = (
        gm.solve(TOUR, algorithm=EAX(TOUR, 12, threads=threads), max_generations=150, seed=2)
        for threads in (1, 3)
    )
    assert_same_run(one, three)
    assert (np.diff(one.history.mean) > 0).any(), "it should have settled and started again"


def test_each_member_has_the_length_that_its_changes_add_up_to():
    def check(view):
        assert [TOUR(member) for member in view.population] == view.values.tolist()
        assert view.value <= view.values.min()

    assert gm.solve(TOUR, algorithm=EAX(TOUR, 8), max_generations=100, seed=1, callback=check)


def test_a_run_stops_at_exactly_its_budget_and_a_snapshot_resumes_it():
    algorithm, snapshot, values = EAX(TOUR, 6), None, []
    for budget in (1, 2, 5, 7, 8, 9, 30, 31, 200, 777, 2_000):
        engine = engine_for(TOUR, algorithm, max_evals=budget, horizon=2_000)
        if snapshot:
            engine.context.state.restore(snapshot)
        result, snapshot = run(engine, False), engine.context.state.snapshot()
        assert (result.evaluations, result.value) == (budget, TOUR(result.best))
        assert_same_run(result, run(engine_for(TOUR, algorithm, max_evals=budget), False))
        values.append(result.value)
    assert values == sorted(values, reverse=True)


@pytest.mark.parametrize("search", ["eax", "ga"])
def test_pauses_do_not_change_a_run(search):
    tour = TOUR if search == "eax" else Tour(scattered(4_500))  # Too large for one slice of effort.
    algorithm = EAX(tour, 6, threads=2) if search == "eax" else gm.GA(2, improve=OrOpt(tour))
    limits = {"max_generations": 40 if search == "eax" else 0}
    engine, finished = engine_for(tour, algorithm, **limits), threading.Event()

    def pester():
        while not finished.wait(1e-4):
            engine.context.control.paused = 1

    thread = threading.Thread(target=pester)
    thread.start()
    try:
        result = run(engine, False)
    finally:
        finished.set()
        thread.join()
    assert_same_run(result, run(engine_for(tour, algorithm, **limits), False))


def test_a_known_tour_is_never_lost():
    known = gm.solve(TOUR, max_evals=20_000, seed=1)
    turned = np.roll(known.best[::-1], 17)
    assert gm.solve(TOUR, initial=[turned], max_evals=1, seed=1).value <= known.value


def test_the_population_is_sized_from_the_budget():
    short, long = (gm.solve(TOUR, max_time=t, max_generations=0).algorithm for t in (0.02, 20))
    assert short.population < 30 < long.population


def test_a_repair_reaches_the_result():
    result = gm.solve(TOUR, repair=lambda order: np.roll(order, -order.argmax()), max_evals=4)
    assert result.best[0] == 299


def test_parts_refuse_work_that_is_not_their_own():
    with pytest.raises(
        TypeError, match=r"OrOpt serves its problem's Permutation\(n_or_items=300\)"
    ):
        gm.minimize(sum, gm.Permutation(5), algorithm=gm.GA(improve=OrOpt(TOUR)))
    with pytest.raises(ValueError, match="population must be an integer of at least 2, not 1"):
        EAX(TOUR, 1)


def test_each_evaluation_is_a_call_of_the_fitness():
    calls = []

    def fitness(order):
        calls.append(1)
        return TOUR(order)

    limits = {"algorithm": EAX(TOUR, 6), "max_evals": 100, "seed": 1, "cache": False}
    result = gm.minimize(fitness, TOUR.space, **limits)
    assert result.evaluations == len(calls) == 100
    assert result.best.tolist() == gm.solve(TOUR, **limits).best.tolist()


def test_islands_reach_the_optimum_and_a_migrant_becomes_a_member():
    (tour, optimum), shared, seen = lattice(), [], set()

    def note(view):
        first, second = (
            {bytes(order) for order in view.population[at : at + 20]} for at in (0, 20)
        )
        seen.update(first)
        shared.append(bool(seen & second))

    islands = gm.Islands(EAX(tour, 20), count=3, every=5)
    result = gm.solve(tour, algorithm=islands, target=optimum, callback=note, seed=1)
    assert result.history.best[0] > optimum == result.value == tour(result.best)
    assert any(shared)
    assert not any(shared[:5])


def test_a_study_may_ask_for_more_than_a_generation_and_tell_in_any_order():
    study = gm.Study(TOUR.space, objectives={"length": "min"}, algorithm=EAX(TOUR, 10), seed=1)
    values = []
    for _ in range(25):
        for trial in reversed(study.ask(13)):
            values.append(TOUR(trial.solution))
            study.tell(trial.id, values[-1])
    assert study.result().value == min(values) < min(values[:13])
    assert min(values) < 1.005 * gm.solve(TOUR, max_generations=60, seed=1).value


def test_members_are_chosen_by_the_fitness_and_its_constraints():
    def fitness(order):
        return {"length": TOUR(order), "odd": order[1] % 2}

    def check(view):
        lengths = [TOUR(member) for member in view.population]
        assert lengths == view.values.tolist()
        odd.append(sum(member[1] % 2 for member in view.population))

    odd, limits = [], {"constraints": {"odd": gm.AtMost(0)}, "max_generations": 30, "seed": 1}
    algorithm = EAX(TOUR, 12, restarts=False)
    gm.optimize(
        fitness,
        TOUR.space,
        objectives={"length": "min"},
        algorithm=algorithm,
        callback=check,
        **limits,
    )
    assert odd == sorted(odd, reverse=True)
    assert odd[-1] < odd[0]
