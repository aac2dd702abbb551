"""Pack 60 items into as few bins as will hold them."""

import matplotlib.pyplot as plt
import numpy as np

import gamete as gm

CAPACITY = 150
sizes = np.random.default_rng(1).integers(20, 101, 60).tolist()


def packing(bins):
    loads = [sum(items) for items in bins if items]
    # A count of bins alone seldom changes. A reward for full bins leads towards emptying one.
    fullness = sum(min(load / CAPACITY, 1) ** 2 for load in loads)
    return len(loads) - fullness / 2, sum(max(load - CAPACITY, 0) for load in loads)


space = gm.Groups(sizes, 30)
r = gm.minimize(packing, space, constraints={"overflow": gm.AtMost(0)}, max_evals=30_000, seed=1)
bins = sorted(filter(None, r.best), key=sum, reverse=True)
print(f"{len(bins)} bins, and no packing has fewer than {-(-sum(sizes) // CAPACITY)}")

figure, ax = plt.subplots(figsize=(8, 2.6), layout="constrained")
for number, items in enumerate(bins, 1):
    ax.bar(number, items, bottom=np.cumsum(items) - items, color="#8ecae6", edgecolor="white")
ax.axhline(CAPACITY, color="grey", linewidth=1)
ax.set(xlabel="bin", ylabel="load", title=f"{len(sizes)} items in {len(bins)} bins")
figure.savefig("bin_packing.png", dpi=85)
