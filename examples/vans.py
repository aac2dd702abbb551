"""Route vans to 50 stops, each with a load and a time window. The fitness is compiled."""

import matplotlib.pyplot as plt
import numba
import numpy as np

import gamete as gm

STOPS, VANS, CAPACITY, SERVICE = 50, 10, 100, 5
DEPOT = STOPS
rng = np.random.default_rng(1)
places = np.vstack([rng.random((STOPS, 2)) * 100, [50, 50]])
minutes = np.linalg.norm(places[:, None] - places, axis=2)
loads = rng.integers(5, 20, STOPS)
opens = minutes[DEPOT, :STOPS] + rng.random(STOPS) * 200
closes = opens + 150


@numba.njit
def drive(routes):
    driving = overload = lateness = 0.0
    for route in routes:
        at, clock, load = DEPOT, 0.0, 0
        for stop in route:
            driving += minutes[at, stop]
            clock = max(clock + minutes[at, stop], opens[stop])
            lateness += max(clock - closes[stop], 0)
            # Going on as if in time charges one delay once, and not at every later stop.
            at, clock, load = stop, min(clock, closes[stop]) + SERVICE, load + loads[stop]
        driving += minutes[at, DEPOT]
        overload += max(load - CAPACITY, 0)
    return driving, overload, lateness


rules = {"overload": gm.AtMost(0), "lateness": gm.AtMost(0)}
space = gm.Groups(STOPS, VANS, ordered=True)
r = gm.minimize(drive, space, constraints=rules, max_evals=500_000, seed=1)

figure, ax = plt.subplots(figsize=(4.6, 4.6), layout="constrained")
for route in filter(None, r.best):
    print(route)
    ax.plot(*places[[DEPOT, *route, DEPOT]].T, marker="o", markersize=4)
ax.plot(*places[DEPOT], "ks")
ax.set(aspect="equal", xticks=[], yticks=[], title=f"{r.value:.0f} minutes of driving")
figure.savefig("vans.png", dpi=85)
