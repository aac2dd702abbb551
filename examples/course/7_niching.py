"""Niching: a plain population ends on one peak, and four ways to keep it on all five."""

import matplotlib.pyplot as plt
import numpy as np

import gamete as gm
from gamete import selection, survival


def peaks(x):
    return np.sin(5 * np.pi * x) ** 6 * (1 - x / 2)


methods = {
    "plain": {},
    "sharing": {"selection": selection.Sharing(radius=0.1, sampler="sus")},
    "clearing": {"selection": selection.Clearing(radius=0.1, sampler="sus")},
    "crowding": {"selection": selection.Shuffled(), "survival": survival.DeterministicCrowding()},
    "restricted": {"selection": selection.Random(), "survival": survival.RestrictedTournament()},
}
figure, panels = plt.subplots(1, 5, figsize=(10, 2.4), sharey=True, layout="constrained")
line = np.linspace(0, 1, 300)

for ax, (name, parts) in zip(panels, methods.items(), strict=True):
    ga, views = gm.GA(60, crossover=None, mutation=gm.mutation.Gaussian(0.01), **parts), []
    gm.maximize(peaks, gm.Real(0, 1), algorithm=ga, max_evals=2_000, callback=views.append, seed=1)
    members = np.array(views[-1].population)
    counts = np.histogram(members, bins=5, range=(0, 1))[0]
    ax.plot(line, peaks(line), color="grey", lw=1)
    ax.plot(members, peaks(members), "o", alpha=0.4)
    ax.set(title=name, xlabel=" / ".join(map(str, counts)), xticks=[])
    print(f"{name}: members on each peak {counts}")

figure.savefig("niching.png", dpi=90)
