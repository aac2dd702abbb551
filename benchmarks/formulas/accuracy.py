"""R2 on held-out rows of data that follow no short law, or a noisy one.

python -m benchmarks.formulas.accuracy --seconds 2
python -m benchmarks.formulas.accuracy --seconds 4 --contender operon
"""

import argparse
import ast
import time

import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import train_test_split

from benchmarks.formulas.contenders import CONTENDERS, add_options, text_of

DATA = {
    "diabetes": lambda seed: datasets.load_diabetes(return_X_y=True),
    "Friedman 1": lambda seed: datasets.make_friedman1(1_000, noise=1.0, random_state=seed),
    "Friedman 2": lambda seed: datasets.make_friedman2(1_000, noise=125.0, random_state=seed),
    "Friedman 3": lambda seed: datasets.make_friedman3(1_000, noise=0.1, random_state=seed),
}


def nodes_in(text):
    """Operators, calls, names and numbers, as Python parses the text."""
    nodes = list(ast.walk(ast.parse(text.replace("^", "**"))))
    return sum(isinstance(node, ast.BinOp | ast.Name | ast.Constant) for node in nodes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    parser.add_argument("--splits", type=int, default=3)
    options = parser.parse_args()
    CONTENDERS[options.contender](options).fit(np.arange(9.0)[:, None], np.arange(9.0))  # Compiles.
    for name, load in DATA.items():
        figures = []
        for split in range(options.splits):
            X, new, y, truth = train_test_split(*load(split), random_state=split)
            forest = RandomForestRegressor(40, oob_score=True, random_state=0).fit(X, y)
            noise = np.std(forest.oob_prediction_ - y)
            started = time.process_time()
            model = CONTENDERS[options.contender](options, noise).fit(X, y)
            seconds = time.process_time() - started
            figures.append((model.score(new, truth), nodes_in(text_of(model)), seconds))
        r2, nodes, seconds = np.mean(figures, axis=0)
        print(f"{name}: R2 {r2:.3f}, {nodes:.0f} nodes, {seconds:.1f} processor s", flush=True)
        print("   ", text_of(model))


if __name__ == "__main__":
    main()
