"""Print the default's results on public instances in 10 s, and the time that it adds to a call.

Run `python -m benchmarks.planning.timed FOLDER`, where the folder has `ft10.jobshop`,
`la21.jobshop`, `ta01.jobshop` and `X-n101-k25.vrp`. Time is the process's own processor time.
"""

import argparse
import time
from pathlib import Path

import numba
import numpy as np

import gamete as gm
from benchmarks.planning.tuning_kinds import makespan

#: The optimum, the evaluations and the number of runs.
INSTANCES = {
    "ft10": (930, 12_000_000, 3),
    "la21": (1046, 10_000_000, 2),
    "ta01": (1231, 9_000_000, 2),
    "X-n101-k25": (27_591, 9_000_000, 2),
}


def job_shop(path):
    table = np.loadtxt([line for line in path.read_text().splitlines() if line[0] != "#"][1:], int)
    machines, hours = table[:, ::2].copy(), table[:, 1::2].copy()
    return (
        numba.njit(lambda order: makespan(order, machines, hours)),
        gm.Permutation(hours.size),
        {},
    )


def vans(path, count=28):
    import pyvrp

    data = pyvrp.read(path, round_func="round")
    legs, capacity = np.array(data.distance_matrix(0)), data.vehicle_type(0).capacity[0]
    loads = np.array([client.delivery[0] for client in data.clients()])

    @numba.njit
    def fitness(routes):
        length = overload = 0
        for route in routes:
            at = load = 0
            for stop in route:
                at, length, load = stop + 1, length + legs[at, stop + 1], load + loads[stop]
            length, overload = length + legs[at, 0], overload + max(0, load - capacity)
        return length, overload

    space = gm.Groups(len(loads), count, ordered=True)
    return fitness, space, {"constraints": {"overload": gm.AtMost(0)}}


def microseconds_each(fitness, space, evaluations, **keywords):
    gm.minimize(fitness, space, max_evals=3000, progress=False, **keywords)
    started = time.process_time()
    result = gm.minimize(fitness, space, max_evals=evaluations, seed=1, progress=False, **keywords)
    return (time.process_time() - started) / result.evaluations * 1e6


def print_instances(folder):
    print("| Instance | Evaluations | Seconds | Results | Optimum | Mean above it |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (optimum, budget, seeds) in INSTANCES.items():
        (path,) = folder.glob(f"{name}.*")
        fitness, space, keywords = (vans if path.suffix == ".vrp" else job_shop)(path)
        keywords |= {"max_evals": budget, "progress": False}
        started = time.process_time()
        values = [gm.minimize(fitness, space, seed=seed, **keywords).value for seed in range(seeds)]
        seconds, above = (time.process_time() - started) / seeds, np.mean(values) / optimum - 1
        results = ", ".join(f"{value:,.0f}" for value in sorted(values))
        print(f"| {name} | {budget:,} | {seconds:.1f} | {results} | {optimum:,} | {above:.1%} |")


def print_overheads():
    weights = np.random.default_rng(0).normal(size=(100, 100))

    def neighbours(x):
        total = 0.0
        for place in range(1, 100):
            total += weights[x[place - 1] + place & 63, x[place] * 1]
        return total

    compiled = numba.njit(neighbours)
    print("| Space | Plain, 200,000 | Compiled, 200,000 | Compiled, 5,000,000 |\n|---|--:|--:|--:|")
    for space in (gm.Permutation(100), gm.Integer(0, 5, shape=100), gm.Bits(100)):
        x = gm.minimize(compiled, space, max_evals=1).best
        forms = [(lambda x: compiled(x), 200_000), (compiled, 200_000), (compiled, 5_000_000)]
        alone = [_call_time(forms[0][0], x), *[_call_time(compiled, x)] * 2]
        added = [microseconds_each(f, space, n) - t for (f, n), t in zip(forms, alone, strict=True)]
        print("|", space, "|", " | ".join(f"{each:.2f} µs" for each in added), "|", flush=True)


def _call_time(fitness, x):
    def repeat(x, count):
        total = 0.0
        for turn in range(count):
            x[turn & 1], x[2] = x[2], x[turn & 1]  # So that the call cannot leave the loop.
            total += fitness(x)
        return total

    repeat = numba.njit(repeat) if hasattr(fitness, "py_func") else repeat
    repeat(x, 1)
    started = time.process_time()
    repeat(x, 200_000)
    return (time.process_time() - started) / 0.2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    print_overheads()
    print_instances(options.folder)


if __name__ == "__main__":
    main()
