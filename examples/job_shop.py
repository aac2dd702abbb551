"""Schedule a job shop. A job stands in the order once for each of its steps, which go in turn."""

from collections import Counter

import matplotlib.pyplot as plt

import gamete as gm

jobs = {  # For each step, its machine and its hours.
    "gate": [("saw", 3), ("drill", 2), ("weld", 6), ("paint", 2)],
    "shelf": [("saw", 2), ("paint", 1), ("drill", 4), ("weld", 2)],
    "stool": [("drill", 4), ("weld", 3), ("paint", 3)],
    "crate": [("paint", 2), ("saw", 4), ("drill", 1)],
    "rack": [("weld", 4), ("saw", 5), ("drill", 3), ("paint", 4)],
    "bench": [("saw", 4), ("weld", 3), ("drill", 5), ("paint", 5)],
}


def schedule(order):
    steps, free_at = {job: iter(its) for job, its in jobs.items()}, Counter()
    for job in order:
        machine, hours = next(steps[job])
        start = max(free_at[job], free_at[machine])
        free_at[job] = free_at[machine] = start + hours
        yield start, start + hours, machine, job


def makespan(order):
    return max(end for _, end, _, _ in schedule(order))


space = gm.Permutation([job for job, steps in jobs.items() for _ in steps])
r = gm.minimize(makespan, space, max_evals=5000, seed=1)

figure, ax = plt.subplots(figsize=(8, 2.4), layout="constrained")
for start, end, machine, job in sorted(schedule(r.best)):
    print(f"{start:2} to {end:2}  {machine:5}  {job}")
    colour = plt.colormaps["Set2"](list(jobs).index(job))
    bar = ax.barh(machine, end - start, left=start, color=colour, edgecolor="white")
    ax.bar_label(bar, [job], label_type="center", size="small")
ax.set(xlabel="hours", title=f"All done after {r.value:.0f} hours")
figure.savefig("job_shop.png", dpi=85)
