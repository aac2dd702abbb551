"""More active constraints than genes, on which `nnls` raises in SciPy before 1.15."""

import numpy as np
import pytest

import gamete as gm


@pytest.mark.parametrize("seed", range(4))
def test_a_corner_of_many_constraints_is_reached(seed):
    rng, genes = np.random.default_rng(seed), 2 + seed
    normals = rng.normal(size=(8, genes)) * 10.0 ** rng.integers(-3, 4, (8, 1))
    room = 0.01 * abs(normals).sum(axis=1)

    def outputs(x):
        excess = normals @ (x + 0.2 * x**3) - room
        return ((x - 2) ** 2).sum(), *excess, np.prod(x) - 0.001, np.exp(x).sum() - genes - 0.01

    limits = {str(index): gm.AtMost(0) for index in range(10)}
    keywords = {"algorithm": gm.Portfolio(), "max_evals": 500, "seed": seed}
    result = gm.minimize(outputs, gm.Real(-5, 5, genes), constraints=limits, **keywords)
    # The last limit binds, with every gene at log(1 + 0.01 / genes).
    assert result.feasible
    assert result.value == pytest.approx(genes * (2 - np.log1p(0.01 / genes)) ** 2, abs=0.01)
