"""Print the default's results on `Groups` beside PyVRP's, and beside first-fit decreasing.

Run `python -m benchmarks.planning.groups`. Each seed makes another instance.
"""

import numba
import numpy as np
import pyvrp

import gamete as gm
from benchmarks.planning.kind import distances

SEEDS, BUDGET = range(10, 15), 200_000
STOPS, VANS, CAPACITY, SERVICE = 60, 15, 100, 30


def vans(seed):
    """The distance that Gamete finds, over PyVRP's. Place 0 is the depot."""
    rng = np.random.default_rng(seed)
    legs, loads = np.rint(distances(rng, STOPS + 1, 1000)).astype(int), rng.integers(1, 25, STOPS)
    opens = legs[0, 1:] + rng.integers(0, 2000, STOPS)
    closes = opens + rng.integers(200, 800, STOPS)

    @numba.njit
    def fitness(routes):
        length = overload = late = 0
        for route in routes:
            at = load = clock = 0
            for stop in route:
                clock = max(clock + legs[at, stop + 1], opens[stop])
                late += max(0, clock - closes[stop])
                length, load = length + legs[at, stop + 1], load + loads[stop]
                at, clock = stop + 1, clock + SERVICE
            length, overload = length + legs[at, 0], overload + max(0, load - CAPACITY)
        return length, overload, late

    rules = {"overload": gm.AtMost(0), "late": gm.AtMost(0)}
    own = _run(fitness, gm.Groups(STOPS, VANS, ordered=True), rules)
    return own.value / _by_pyvrp(legs, loads, opens, closes) if own.feasible else np.inf


def _by_pyvrp(legs, loads, opens, closes):
    model = pyvrp.Model()
    places = [model.add_location(0, 0) for _ in legs]
    model.add_depot(places[0])
    model.add_vehicle_type(VANS, capacity=CAPACITY)
    for place, load, early, late in zip(places[1:], loads, opens, closes, strict=True):
        window = {"tw_early": int(early), "tw_late": int(late)}
        model.add_client(place, delivery=int(load), service_duration=SERVICE, **window)
    for (a, b), leg in np.ndenumerate(legs):
        model.add_edge(places[a], places[b], distance=int(leg), duration=int(leg))
    return model.solve(pyvrp.stop.MaxIterations(5000), seed=1, display=False).cost()


def bins(seed, count, reward):
    """The bins that Gamete needs, less those of first-fit decreasing."""
    sizes = np.random.default_rng(seed).integers(20, 101, 120)

    @numba.njit
    def fitness(groups):
        cost = overflow = 0.0
        for group in groups:
            load = 0
            for item in group:
                load += sizes[item]
            cost += (load > 0) - reward * (min(load, 150) / 150) ** 2
            overflow += max(0, load - 150)
        return cost, overflow

    loads = np.zeros(len(sizes))
    for size in np.sort(sizes)[::-1]:
        loads[np.argmax(loads + size <= 150)] += size
    own = _run(fitness, gm.Groups(len(sizes), count), {"overflow": gm.AtMost(0)})
    return sum(map(bool, own.best)) - int((loads > 0).sum()) if own.feasible else np.inf


def _run(fitness, space, constraints):
    settings = {"max_evals": BUDGET, "cache": True, "seed": 1, "progress": False}
    return gm.minimize(fitness, space, constraints=constraints, **settings)


def main():
    print("Vans, above PyVRP:", *(f"{vans(seed) - 1:.1%}" for seed in SEEDS))
    for count, reward in ((60, 0.5), (120, 0.5), (60, 0.0)):
        extra = [bins(seed, count, reward) for seed in SEEDS]
        print(
            f"Bins beyond first-fit decreasing, of {count}, rewarding fullness by {reward}:", extra
        )


if __name__ == "__main__":
    main()
