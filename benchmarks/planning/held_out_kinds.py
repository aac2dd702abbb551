"""Kinds of problem that had no part in choosing the default's constants."""

import numpy as np

import gamete as gm
from benchmarks.planning.kind import Kind, compiled, distances
from benchmarks.planning.tuning_kinds import drive

rng = np.random.default_rng(2)

HOURS = rng.integers(1, 100, (45, 10))


@compiled
def flow_shop(order):
    free = np.zeros(10, np.int64)
    for job in order:
        end = 0
        for machine in range(10):
            end = free[machine] = max(end, free[machine]) + HOURS[job, machine]
    return float(free[-1])


LENGTHS, URGENCY = rng.integers(1, 100, 60), rng.integers(1, 10, 60)
DUE, SETUPS = rng.integers(500, 3000, 60), rng.integers(0, 50, (60, 60))


@compiled
def tardiness(order):
    """One machine, with a setup time that depends on the job before."""
    clock, cost, last = 0, 0, order[0]
    for job in order:
        clock += SETUPS[last, job] + LENGTHS[job]
        cost, last = cost + URGENCY[job] * max(0, clock - DUE[job]), job
    return float(cost)


@compiled
def vans_with_separators(order):
    """The tuned vans in another encoding: items from 60 up end a route."""
    length = overload = late = 0.0
    start = 0
    for place in range(len(order) + 1):
        if place == len(order) or order[place] >= 60:
            own = drive(order[start:place])
            length, overload, late = length + own[0], overload + own[1], late + own[2]
            start = place + 1
    return length, overload, late


LIKES = np.triu(rng.integers(-5, 10, (64, 64)) * (rng.random((64, 64)) < 0.3), 1)
LIKES = LIKES + LIKES.T


@compiled
def seating(order):
    """Tables of eight."""
    joy = 0
    for seat in range(64):
        for other in range(seat - seat % 8, seat):
            joy += LIKES[order[seat], order[other]]
    return -float(joy)


SKILLS = rng.integers(1, 100, (72, 4))
SKILLS[:, 0] = 100  # So that the teams' sizes count too.
FAIR = SKILLS.sum(axis=0) / 9


@compiled
def teams(groups):
    cost = 0.0
    for group in groups:
        for skill in range(4):
            total = 0
            for person in group:
                total += SKILLS[person, skill]
            cost += abs(total - FAIR[skill])
    return cost


WORK, CHANGES = rng.integers(10, 100, (6, 50)), rng.integers(1, 50, (50, 50))


@compiled
def machines(queues):
    """The sum of the jobs' ends, on six unlike machines with setup times."""
    cost = 0
    for machine, queue in enumerate(queues):
        clock = 0
        for place, job in enumerate(queue):
            clock += WORK[machine, job] + (CHANGES[queue[place - 1], job] if place else 0)
            cost += clock
    return float(cost)


EFFORT = rng.integers(5, 26, (10, 100))
FEES, STAMINA = rng.integers(10, 51, (10, 100)), EFFORT.sum(axis=1) * 8 // 100


@compiled
def assignment(agents):
    """The generalised assignment problem."""
    left, cost = STAMINA.copy(), 0
    for task, agent in enumerate(agents):
        left[agent] -= EFFORT[agent, task]
        cost += FEES[agent, task]
    overload = 0
    for spare in left:
        overload += max(0, -spare)
    return float(cost), float(overload)


MASTS = np.argwhere(np.triu(distances(rng, 100) < 25, 1)).astype(np.uint32)
GAPS = rng.integers(1, 4, len(MASTS))


@compiled
def frequencies(channels):
    cost = 0
    for pair in range(len(MASTS)):
        cost += max(0, GAPS[pair] - abs(channels[MASTS[pair, 0]] - channels[MASTS[pair, 1]]))
    return float(cost)


UNLIKENESS = rng.random((250, 250)) * 10


@compiled
def committee(chosen):
    total = 0.0
    for place in range(len(chosen)):
        for other in range(place):
            total += UNLIKENESS[chosen[place], chosen[other]]
    return -total


COVERS, PRICES = rng.integers(0, 300, (150, 8)).astype(np.uint32), rng.integers(10, 40, 300)


@compiled
def cover(taken):
    price = bare = 0
    for item in range(300):
        price += taken[item] * PRICES[item]
    for need in range(150):
        met = 0
        for option in range(8):
            met |= taken[COVERS[need, option]]
        bare += met == 0
    return float(price), float(bare)


LINKS, STRENGTHS = rng.integers(0, 200, (800, 2)).astype(np.uint32), rng.integers(-9, 10, 800)


@compiled
def cut(sides):
    total = 0
    for link in range(800):
        total += STRENGTHS[link] * (sides[LINKS[link, 0]] != sides[LINKS[link, 1]])
    return -float(total)


DEMAND = rng.integers(5, 25, 40)


@compiled
def lots(made):
    """Whole numbers that are quantities: setups, stock and backlog over 40 weeks."""
    cost = stock = 0
    for week in range(40):
        stock += made[week] - DEMAND[week]
        cost += 40 * (made[week] > 0) + max(stock, -6 * stock)
    return float(cost)


KINDS = [
    Kind("flow shop", gm.Permutation(45), flow_shop, 4),
    Kind("tardiness", gm.Permutation(60), tardiness, 150),
    Kind("vans, separators", gm.Permutation(71), vans_with_separators, 60, 2, 3),
    Kind("seating", gm.Permutation(64), seating, 2),
    Kind("teams", gm.Groups(72, 9), teams, 8),
    Kind("machines", gm.Groups(50, 6, ordered=True), machines, 15),
    Kind("assignment", gm.Integer(0, 9, shape=100), assignment, 3, 1, 4),
    Kind("frequencies", gm.Integer(0, 15, shape=100), frequencies, 0.4),
    Kind("committee", gm.Subset(250, 30), committee, 4),
    Kind("cover", gm.Bits(300), cover, 4, 1, 40),
    Kind("cut", gm.Bits(200), cut, 3),
    Kind("lots", gm.Integer(0, 60, shape=40), lots, 8),
]
