"""Every algorithm, space, form of fitness and keyword goes with every other, pair by pair."""

import inspect
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import gamete as gm
from gamete.run.settings import Keywords
from gamete.spaces.rows.layout import Layout
from gamete.spaces.space import Space
from tests.support.fitness import assert_same_run

BUDGET = 50
PLUS = gm.GA(6, offspring=24, survival=gm.survival.Plus())
CROWDING = gm.survival.DeterministicCrowding()
ALGORITHMS = {
    "GA": gm.GA(8),
    "default": None,
    "restarts": gm.GA(8, restarts=True),
    "ES": gm.ES(4, 12),
    "CMAES": gm.CMAES(),
    "DE": gm.DE(8),
    "Portfolio": gm.Portfolio(),
    "LinkageGA": gm.LinkageGA(),
    "Bayesian": gm.Bayesian(),
    "GradientES": gm.GradientES(),
    "Annealing": gm.Annealing(),
    "Race": gm.Race(gm.GA(6), gm.ES(2, 6)),
    "NSGA2": gm.NSGA2(8),
    "NSGA3": gm.NSGA3(8),
    "SMSEMOA": gm.SMSEMOA(8),
    "MOEAD": gm.MOEAD(8),
    "MAPElites": gm.MAPElites(7),
    "CMAElites": gm.CMAElites(8),
    "HillValley": gm.HillValley(),
    "crowding": gm.GA(8, selection=gm.selection.Sharing(), survival=CROWDING),
    "Screened": gm.Screened(PLUS, 3),
    "Islands": gm.Islands(gm.GA(6), 2, every=1),
    "screened islands": gm.Islands(gm.Screened(PLUS, 3), 2, every=1),
}
SPACES = {
    "Integer": gm.Integer(0, 9, 5),
    "Real": gm.Real(-1, 2, 3),
    "Simplex": gm.Simplex(4),
    "Bits": gm.Bits(24),
    "BitFields": gm.BitFields(3, 5),
    "Choice": gm.Choice(["a", "bb", "ccc"], 6),
    "Permutation": gm.Permutation(9),
    "Subset": gm.Subset(14, 4),
    "Groups": gm.Groups(8, 3, ordered=True),
    "Sequence": gm.Sequence(gm.Integer(0, 9), 1, 6),
    "Tree": gm.Tree({"add": lambda a, b: a + b, "neg": lambda a: -a}, ["p", "q"], max_size=15),
    "Custom": gm.Custom(lambda rng: [rng.random()] * 2, lambda x, rng: [x[1], rng.random()]),
    "dict": {
        "kind": gm.Choice(["a", "bb"]),
        "size": gm.Real(0, 1, when={"kind": "a"}),
        "inner": {"count": gm.Integer(1, 99), "on": gm.Bits(3)},
    },
}
FORMS = ["plain", "batch", "compiled", "study"]
KEYWORDS = [
    *("none", "objectives", "constraints", "initial", "repair", "valid", "workers", "timeout"),
    *("concurrency", "asynchronous", "noisy", "noisy objectives", "dynamic", "on_error", "cache"),
    *("store", "known", "callback", "horizon", "target", "patience"),
    *("max_generations", "max_time", "descriptors", "optima"),
]
AXES = {"algorithm": ALGORITHMS, "space": SPACES, "form": FORMS, "keyword": KEYWORDS}

NUMBERS = {"Integer", "Real", "Simplex"}
OTHER_GENOMES = {"BitFields", "Groups", "Sequence", "Tree", "Custom"}
SEVERAL = {"objectives", "noisy objectives"}
FOR_SEVERAL = {"default", "NSGA2", "NSGA3", "SMSEMOA", "MOEAD", "Bayesian"}
FOR_ARCHIVES = {"MAPElites", "CMAElites"}
#: The pairs that have no meaning. Each is refused, with the cause, before any evaluation.
MEANINGLESS = [
    # They move in a box of numbers.
    ({"CMAES", "DE", "Portfolio", "CMAElites"}, SPACES.keys() - NUMBERS),
    ({"GradientES"}, SPACES.keys() - {"Real"}),
    # It copies genes that have a few values each, place by place.
    ({"LinkageGA"}, SPACES.keys() - {"Integer", "Bits", "Choice"}),
    # A model needs coordinates.
    ({"Screened", "screened islands"}, OTHER_GENOMES),
    ({"Bayesian"}, OTHER_GENOMES | {"Permutation", "Subset"}),
    # They rank by one number.
    (ALGORITHMS.keys() - FOR_SEVERAL, SEVERAL),
    # They rest on old values.
    ({"DE", "Portfolio", "LinkageGA", "Screened", "screened islands"}, {"dynamic"}),
    ({"Bayesian", "Annealing", "Race"}, {"dynamic"}),
    ({"HillValley", *FOR_ARCHIVES}, {"dynamic"}),
    # It is an algorithm's name in effect.
    (ALGORITHMS.keys() - {"default", "HillValley"}, {"optima"}),
]
#: What cannot even be written: Numba takes no such solution, and a study's caller evaluates.
UNWRITTEN = [
    ({"compiled"}, {"Choice", "dict", "Tree", "Custom"}),
    ({"study"}, {"workers", "timeout", "asynchronous", "on_error", "callback", "target"}),
    ({"study"}, {"patience", "max_generations", "max_time"}),
]


def is_listed(table, case):
    return any(first & set(case) and second & set(case) for first, second in table)


def cases():
    for first, second in itertools.combinations(AXES, 2):
        for pair in itertools.product(AXES[first], AXES[second]):
            case = {axis: next(iter(names)) for axis, names in AXES.items()}
            case |= {"algorithm": "default"} if first == "space" else {}
            case |= dict(zip((first, second), pair, strict=True))
            if case["algorithm"] == "GradientES" and second != "space":
                case["space"] = "Real"
            if first == "form" and case["keyword"] in SEVERAL:
                case["algorithm"] = "NSGA2"
            if first == "form" and case["keyword"] == "optima":
                case["algorithm"] = "default"
            if not is_listed(UNWRITTEN, case.values()):
                yield tuple(case.values())


def numbers_in(x):
    if isinstance(x, dict):
        return numbers_in(list(x.values()))
    if callable(x):
        return [x(0.37, 0.11), len(str(x)) / 9]
    if isinstance(x, list | np.ndarray):
        return [number for item in x for number in numbers_in(item)]
    return [float(len(x) if isinstance(x, str) else x)]


def distance(x, centre):
    total = 0.0
    for index in range(len(x)):
        total += (1 + index / 8) * abs(x[index] - centre * (index % 3))
    return total


compiled_distance = numba.njit(distance)
COMPILED = {
    1: numba.njit(lambda x: compiled_distance(x, 0.3)),
    2: numba.njit(lambda x: (compiled_distance(x, 0.3), compiled_distance(x, 0.9))),
}


@numba.njit
def compiled_on_groups(groups):
    return compiled_distance(np.concatenate((groups[0], groups[1], groups[2])), 0.3)


def outputs_of(x, count):
    return [distance(numbers_in(x), centre) for centre in (0.3, 0.9, 0.6)[:count]]


def unstacked(solutions):
    if not isinstance(solutions, dict):
        return list(solutions)
    rows = zip(*map(unstacked, solutions.values()), strict=True)
    return [{k: v for k, v in zip(solutions, row, strict=True) if v is not None} for row in rows]


def samples(space, count):
    layout = Layout(space)
    rows = np.zeros((count, layout.words), np.uint64)
    layout.draw(np.random.default_rng(7), rows)
    return list(layout.decode(rows).solutions())


class Case:
    def __init__(self, algorithm, space, form, keyword):
        self.space, self.form, self.keyword, self.seen = SPACES[space], form, keyword, []
        self.guess = min(samples(self.space, 9), key=lambda x: outputs_of(x, 1))
        self.median = float(np.median([outputs_of(x, 2)[1] for x in samples(self.space, 9)]))
        self.count = 2 if keyword in {*SEVERAL, "constraints"} else 1
        objectives = {"a": "min", "b": "min"} if keyword in SEVERAL else {"a": "min"}
        self.keywords = {"objectives": objectives, "algorithm": ALGORITHMS[algorithm], "seed": 3}
        if keyword == "descriptors" or algorithm in FOR_ARCHIVES:
            self.count = 2 if keyword not in SEVERAL | {"constraints"} else 3
            self.keywords["descriptors"] = {"c": gm.Bins(0, 2 * self.median + 1, 12)}

    def is_low(self, x):
        return outputs_of(x, 2)[1] <= self.median

    def setting(self, folder):
        return {
            "constraints": {"constraints": {"b": gm.AtMost(self.median)}},
            "initial": {"initial": [self.guess]},
            "known": {"known": [(self.guess, outputs_of(self.guess, self.count))]},
            "repair": {"repair": lambda x: x if self.is_low(x) else self.guess},
            "valid": {"valid": self.is_low},
            "workers": {"workers": ThreadPoolExecutor(2), "concurrency": 1},
            "timeout": {"timeout": 60},
            "concurrency": {"concurrency": 7},
            "asynchronous": {"asynchronous": True, "workers": ThreadPoolExecutor(2)},
            "noisy": {"noisy": True},
            "noisy objectives": {"noisy": True},
            "dynamic": {"dynamic": True},
            "on_error": {"on_error": "skip"},
            "cache": {"cache": self.form in ("batch", "compiled")},
            "store": {"store": folder / "run.gamete", "horizon": BUDGET},
            "callback": {"callback": lambda view: view.add(self.guess)},
            "horizon": {"horizon": 2 * BUDGET},
            "target": {"target": outputs_of(self.guess, 1)[0]},
            "patience": {"patience": 2},
            "max_generations": {"max_generations": 2},
            "max_time": {"max_time": 600},
            "optima": {"optima": True},
        }.get(self.keyword, {})

    def run(self, budget=BUDGET, **keywords):
        seen, count, fails = self.seen, self.count, self.keyword == "on_error"

        def plain(x):
            seen.append(x)
            if fails and len(seen) % 5 == 0 and form == "plain":
                raise ArithmeticError
            return outputs_of(x, count)

        form, keywords = self.form, self.keywords | keywords
        if form == "study":
            study = gm.Study(self.space, **{"horizon": BUDGET} | keywords)
            while trials := study.ask(min(3, budget - len(seen))):
                for trial in reversed(trials):
                    study.tell(trial.id, plain(trial.solution))
            return study.result()
        if form == "batch":
            keywords["batch"] = True
        fitness = {
            "plain": plain,
            "batch": lambda solutions: [plain(x) for x in unstacked(solutions)],
            "compiled": compiled_on_groups
            if self.space is SPACES["Groups"]
            else COMPILED[min(count, 2)],
        }[form]
        return gm.optimize(fitness, self.space, max_evals=budget, **keywords)


@pytest.mark.parametrize("names", dict.fromkeys(cases()), ids="-".join)
def test_a_pair_works_or_has_no_meaning(names, tmp_path):
    case = Case(*names)
    setting, keyword = case.setting(tmp_path), case.keyword
    if is_listed(MEANINGLESS, names):
        with pytest.raises((TypeError, ValueError), match=r"serves|takes|cannot (follow|take)"):
            case.run(**setting)
        assert not case.seen
        return
    if keyword == "store":
        case.run(BUDGET // 2 - 1, **setting)
    r = case.run(**setting)

    for solution, values in zip(r.front.solutions, r.front.values, strict=True):
        assert outputs_of(solution, len(values)) == pytest.approx(values, rel=1e-12)
    if r.evaluations != BUDGET:
        assert r.evaluations < BUDGET
        may_run_out = r.evaluations > 30 or keyword == "repair"  # That maps many to one.
        assert r.stop_reason == keyword or (r.stop_reason == "exhausted" and may_run_out)
    if keyword in ("constraints", "valid"):
        assert case.is_low(r.best)
    if keyword in ("initial", "known", "callback"):
        assert r.value <= outputs_of(case.guess, 1)[0] + 1e-12
    if "descriptors" in case.keywords and keyword != "noisy":
        assert r.archive.values.min() == r.value
    if keyword == "optima":
        assert r.optima[0].value == r.value
    if case.seen:
        assert len(case.seen) == r.evaluations
        assert_best_of_valid_solutions(r, case)
    if keyword in ("store", "workers", "timeout"):
        alone = {name: setting[name] for name in ("horizon", "concurrency") if name in setting}
        assert_same_run(r, Case(*names).run(**alone))


def assert_best_of_valid_solutions(r, case):
    layout = Layout(case.space)
    for solution in case.seen:
        layout.pack(solution, "what the fitness was given")
    if case.keyword in ("noisy", "noisy objectives", "dynamic", "on_error"):
        return
    feasible = [x for x in case.seen if case.keyword != "constraints" or case.is_low(x)]
    values = np.array([outputs_of(x, len(r.front.objectives)) for x in feasible])
    for point in r.front.values:
        assert not ((values <= point).all(axis=1) & (values < point).any(axis=1)).any()


@pytest.mark.parametrize("name", ["default", "CMAES", "DE", "Portfolio", "LinkageGA", "Screened"])
def test_a_size_that_is_left_open_follows_concurrency(name):
    open_sizes = {"DE": gm.DE(), "Screened": gm.Screened(gm.GA(40, survival=gm.survival.Plus()))}
    sizes = []
    gm.minimize(
        lambda rows: sizes.append(len(rows)) or [outputs_of(x, 1)[0] for x in rows],
        gm.Bits(60) if name == "LinkageGA" else SPACES["Real"],
        algorithm=open_sizes.get(name, ALGORITHMS[name]),
        batch=True,
        concurrency=32,
        max_evals=320,
        seed=1,
    )
    assert min(sizes[:-1]) >= 32


@pytest.mark.parametrize(
    "name", [name for name in ALGORITHMS if name not in {"GradientES", *FOR_ARCHIVES}]
)
def test_an_exhausted_space_ends_the_run(name):
    space, algorithm = gm.Integer(0, 2, 2), ALGORITHMS[name]
    r = gm.minimize(lambda x: math.dist(x, (1, 2)), space, algorithm=algorithm, seed=1)
    assert (r.stop_reason, r.value) == ("exhausted", 0)
    assert r.evaluations <= 9


def test_nothing_public_is_left_out():
    classes = {name: c for name in gm.__all__ if inspect.isclass(c := getattr(gm, name))}
    algorithms = {name for name, c in classes.items() if hasattr(c, "start")}
    assert algorithms - {"GaussNewton"} <= ALGORITHMS.keys()  # That one needs residuals.
    assert {name for name, c in classes.items() if issubclass(c, Space)} <= SPACES.keys()
    in_every_case = {"algorithm", "max_evals", "seed", "batch", "progress", "accept_changes"}
    assert Keywords.__annotations__.keys() - in_every_case <= set(KEYWORDS)
