"""The kinds of problem on which the default's constants were chosen."""

import numpy as np

import gamete as gm
from benchmarks.planning.kind import Kind, compiled, distances

rng = np.random.default_rng(1)

MACHINES = rng.permuted(np.tile(np.arange(10), (12, 1)), axis=1)
HOURS = rng.integers(1, 100, MACHINES.shape)


@compiled
def makespan(order, machines, hours):
    """Each job stands in the order once for each of its steps."""
    jobs, steps = machines.shape
    state = np.zeros(2 * jobs + steps, np.int64)
    done, job_free, machine_free = state[:jobs], state[jobs : 2 * jobs], state[2 * jobs :]
    for item in order:
        job = np.uint32(item) // np.uint32(steps)
        step = done[job]
        machine = machines[job, step]
        end = max(job_free[job], machine_free[machine]) + hours[job, step]
        done[job], job_free[job], machine_free[machine] = step + 1, end, end
    return float(job_free.max())


@compiled
def job_shop(order):
    return makespan(order, MACHINES, HOURS)


ROADS = distances(rng, 100)


@compiled
def tour(order):
    length = ROADS[order[-1], order[0]]
    for place in range(1, len(order)):
        length += ROADS[order[place - 1], order[place]]
    return length


FLOWS = np.triu(rng.integers(1, 10, (30, 30)) * (rng.random((30, 30)) < 0.5), 1)
GRID = np.array([[abs(a // 6 - b // 6) + abs(a % 6 - b % 6) for b in range(30)] for a in range(30)])


@compiled
def layout(places):
    cost = 0
    for a in range(30):
        for b in range(a):
            cost += FLOWS[b, a] * GRID[places[a], places[b]]
    return float(cost)


NEEDED = np.array([0, 3, 3, 2])  # Off, early, late and night.
WISHES_OFF = rng.random((12, 28)) < 0.15


@compiled
def roster(shifts):
    """Wishes, fairness and lone days; then missing staff, short rests and long runs."""
    cost = missing = short_rests = long_runs = 0
    for day in range(28):
        for shift in range(1, 4):
            staff = 0
            for person in range(12):
                staff += shifts[person, day] == shift
            missing += max(0, NEEDED[shift] - staff)
    for person in range(12):
        own, worked, nights, run = shifts[person], 0, 0, 0
        for day in range(28):
            works = own[day] > 0
            run = (run + 1) * works
            worked, nights, long_runs = (
                worked + works,
                nights + (own[day] == 3),
                long_runs + (run > 5),
            )
            cost += 2 * (works & WISHES_OFF[person, day])
        for day in range(1, 28):
            short_rests += (own[day] > 0) & (own[day] < own[day - 1])
        for day in range(1, 27):
            cost += ((own[day - 1] > 0) != (own[day] > 0)) & ((own[day + 1] > 0) != (own[day] > 0))
        cost += abs(worked - 19) + abs(nights - 5)
    return float(cost), float(missing), float(short_rests), float(long_runs)


CLASHES = np.argwhere(np.triu(rng.random((140, 140)) < 0.15, 1)).astype(np.uint32)
SHARED = rng.integers(1, 10, len(CLASHES))


@compiled
def exams(slots):
    cost = 0
    for pair in range(len(CLASHES)):
        cost += SHARED[pair] * (slots[CLASHES[pair, 0]] == slots[CLASHES[pair, 1]])
    return float(cost)


LEGS = np.rint(distances(rng, 61, 1000))  # The last place is the depot.
LOADS, CAPACITY, SERVICE = rng.integers(1, 25, 60), 100, 30
OPENS = np.rint(LEGS[60, :60] + rng.random(60) * 2000)
CLOSES = OPENS + 600


@compiled
def drive(route):
    """One van's distance, overload and lateness. A late van goes on as if it had been in time."""
    at, length, load, clock, late = 60, 0.0, 0, 0.0, 0.0
    for stop in route:
        clock = max(clock + LEGS[at, stop], OPENS[stop])
        late += max(0.0, clock - CLOSES[stop])
        clock = min(clock, CLOSES[stop]) + SERVICE
        at, length, load = stop, length + LEGS[at, stop], load + LOADS[stop]
    return length + LEGS[at, 60], 10.0 * max(0, load - CAPACITY), late


@compiled
def vans(routes):
    length = overload = late = 0.0
    for route in routes:
        own = drive(route)
        length, overload, late = length + own[0], overload + own[1], late + own[2]
    return length, overload, late


SIZES = rng.integers(20, 101, 120)


@compiled
def bins(groups):
    """The bins in use, less a reward for full ones; and the overflow."""
    cost = overflow = 0.0
    for group in groups:
        load = 0
        for item in group:
            load += SIZES[item]
        cost += (load > 0) - (min(load, 150) / 150) ** 2 / 2
        overflow += max(0, load - 150)
    return cost, overflow


REACH = distances(rng, 300).astype(np.float32)


@compiled
def depots(chosen):
    """The sum of each town's distance to its nearest depot."""
    nearest = REACH[chosen[0]].copy()
    for depot in chosen[1:]:
        for town in range(300):
            nearest[town] = min(nearest[town], REACH[depot, town])
    total = 0.0
    for distance in nearest:
        total += distance
    return total


WEIGHTS = rng.integers(1, 1000, (3, 250))
PROFITS = WEIGHTS.sum(axis=0) // 3 + rng.integers(0, 500, 250)
LIMITS = WEIGHTS.sum(axis=1) // 4


@compiled
def knapsack(taken):
    profit = a = b = c = 0
    for item in range(250):
        profit += taken[item] * PROFITS[item]
        a += taken[item] * WEIGHTS[0, item]
        b += taken[item] * WEIGHTS[1, item]
        c += taken[item] * WEIGHTS[2, item]
    return -float(profit), float(a - LIMITS[0]), float(b - LIMITS[1]), float(c - LIMITS[2])


@compiled
def job_shop_with_ties(order):
    """A small second term breaks ties, so changes come in two very different sizes."""
    spread = 0
    for place in range(len(order)):
        spread += (order[place] // 10) * place
    return job_shop(order) + 1e-5 * spread


@compiled
def roster_with_penalty(shifts):
    cost, missing, short_rests, long_runs = roster(shifts)
    return cost + 100 * (missing + short_rests + long_runs)


KINDS = [
    Kind("job shop", gm.Permutation(120), job_shop, 5),
    Kind("job shop, ties broken", gm.Permutation(120), job_shop_with_ties, 5),
    Kind("tour", gm.Permutation(100), tour, 2),
    Kind("layout", gm.Permutation(30), layout, 8),
    Kind("roster", gm.Integer(0, 3, shape=(12, 28)), roster, 0.6, 3, 5),
    Kind("roster, own penalty", gm.Integer(0, 3, shape=(12, 28)), roster_with_penalty, 3),
    Kind("exams", gm.Integer(0, 5, shape=140), exams, 1.5),
    Kind("vans", gm.Groups(60, 12, ordered=True), vans, 60, 2, 3),
    Kind("bins", gm.Groups(120, 56), bins, 0.01, 1, 0.03),
    Kind("depots", gm.Subset(300, 25), depots, 3),
    Kind("knapsack", gm.Bits(250), knapsack, 40, 3, 1.5),
]
