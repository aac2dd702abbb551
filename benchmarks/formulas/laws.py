"""How many laws are recovered from 500 rows.

    python -m benchmarks.formulas.laws benchmarks/formulas/held_out.csv --seconds 4 --noise 0.01

The file has the columns name, formula and ranges (`x:1:5 y:0:2`).
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np

from benchmarks.formulas.contenders import CONTENDERS, add_options, text_of

ROWS, NEW_ROWS, WIDENING = 500, 2_000, 0.1
EXACT_TOLERANCE, NOISY_TOLERANCE = 1e-5, 2e-3


def draw(law, rng, count, widening=0.0):
    """Rows and the law's values. Wider ranges keep their sign, and lose rows that have no value."""
    names, low, high = zip(*(part.split(":") for part in law["ranges"].split()), strict=True)
    low, high = np.array(low, float), np.array(high, float)
    more = widening * (high - low)
    low = np.where(low >= 0, np.maximum(low - more, low * (1 - widening)), low - more)
    table = rng.uniform(low, high + more, (count, len(names)))
    with np.errstate(all="ignore"):
        values = eval(law["formula"], vars(np) | dict(zip(names, table.T, strict=True)))
    return table[np.isfinite(values)], values[np.isfinite(values)]


def attempt(law, options):
    rng = np.random.default_rng([options.seed, *law["name"].encode()])
    table, values = draw(law, rng, ROWS)
    scale = np.abs(values) if options.relative else values.std()
    noisy = values + options.noise * scale * rng.standard_normal(len(values))
    started = time.process_time()
    noise = max(options.noise, 1e-6) * values.std()
    model = CONTENDERS[options.contender](options, noise).fit(table, noisy)
    seconds = time.process_time() - started
    table, values = draw(law, rng, NEW_ROWS, WIDENING)
    with np.errstate(all="ignore"):
        error = np.sqrt(np.mean((model.predict(table) - values) ** 2)) / values.std()
    return error, seconds, text_of(model)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    add_options(parser)
    parser.add_argument("--noise", type=float, default=0.0, help="as a share of the spread")
    parser.add_argument("--relative", action="store_true", help="noise is a share of each value")
    parser.add_argument("--only", nargs="*", default=[""], help="the starts of names")
    options = parser.parse_args()
    laws = list(csv.DictReader(options.file.read_text().splitlines()))
    laws = [law for law in laws if law["name"].startswith(tuple(options.only))]
    CONTENDERS[options.contender](options).fit(np.arange(9.0)[:, None], np.arange(9.0))  # Compiles.
    recovered, total = 0, 0.0
    for law in laws:
        error, seconds, text = attempt(law, options)
        is_recovered = error < (NOISY_TOLERANCE if options.noise else EXACT_TOLERANCE)
        recovered, total = recovered + is_recovered, total + seconds
        mark = "yes" if is_recovered else "no"
        print(f"{law['name'][:20]:20} {mark:3} {error:7.1e} {seconds:4.1f} s  {text}", flush=True)
    print(f"{recovered} of {len(laws)} recovered, in {total:.0f} processor seconds")


if __name__ == "__main__":
    main()
