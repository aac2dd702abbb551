"""A roster of 10 people on 14 days. Hard rules are constraints, and wishes are the cost."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap

import gamete as gm

PEOPLE, DAYS = 10, 14
OFF, EARLY, LATE, NIGHT = range(4)
needed = {EARLY: 3, LATE: 2, NIGHT: 2}
wishes_off = np.random.default_rng(1).random((PEOPLE, DAYS)) < 0.15


def review(shifts):
    works = shifts != OFF
    lone_days = (works[:, 1:-1] != works[:, :-2]) & (works[:, 1:-1] != works[:, 2:])
    unfairness = np.abs(works.sum(axis=1) - 10).sum()
    return {
        "value": 2 * (works & wishes_off).sum() + lone_days.sum() + unfairness,
        # Each rule says by how much it is broken, so that the search can tell nearer from farther.
        "missing": sum(
            np.maximum(n - (shifts == s).sum(axis=0), 0).sum() for s, n in needed.items()
        ),
        "short_rests": (works[:, 1:] & (shifts[:, 1:] < shifts[:, :-1])).sum(),
        "long_runs": np.all([works[:, day : day + DAYS - 5] for day in range(6)], axis=0).sum(),
    }


rules = {rule: gm.AtMost(0) for rule in ("missing", "short_rests", "long_runs")}
space = gm.Integer(OFF, NIGHT, shape=(PEOPLE, DAYS))
r = gm.minimize(review, space, constraints=rules, max_evals=30_000, seed=1)
print(r.feasible, r.value)

figure, ax = plt.subplots(figsize=(6, 3.4), layout="constrained")
ax.imshow(r.best, cmap=ListedColormap(["white", "#ffe08a", "#8ecae6", "#a9a4d6"]), aspect="auto")
for (person, day), shift in np.ndenumerate(r.best):
    ax.text(
        day, person, " ELN"[shift] + "*" * int(wishes_off[person, day]), ha="center", va="center"
    )
ax.set(xlabel="day", ylabel="person", title="Early, late and night shifts (* wished to be off)")
figure.savefig("roster.png", dpi=85)
