"""A fitness with every kind of failure. It imports little, so that workers start quickly."""

import math
import os
import time

import numpy as np

from tests.support.processes import log

RNG = np.random.default_rng(5)  # Each worker imports this anew.


class StubbornError(Exception):
    """Pickle cannot rebuild an exception like this one."""

    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def uneven(x):
    """Calls finish out of order, and a fifth of them fail."""
    time.sleep(0.002 * (x["a"] * 1000 % 1))
    if x["a"] > 0.9:
        raise StubbornError(x["a"], x["n"])
    return {"value": math.nan if x["a"] < 0.1 else x["a"] * x["n"], "twice": 2 * x["n"]}


def treacherous(path):
    """A function of an integer that kills its process on 3 and hangs on 5. It logs each call."""

    def fitness(n):
        log(path, f"{n} {os.getpid()}")
        if n == 3:
            os._exit(7)
        if n == 5:
            time.sleep(600)
        return n

    return fitness
