import math

import numpy as np
import pytest
from scipy import stats

from gamete.core import random, vector_math
from gamete.jit.kernels import kernel
from tests.support.statistics import assert_follows, assert_has_cdf


@pytest.fixture(autouse=True)
def _wrap_silently():
    with np.errstate(over="ignore"):
        yield


def test_a_stream_is_splitmix64():
    state, expected = 1234567, []
    for _ in range(5):
        z = state = (state + 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        expected.append(z ^ z >> 31)
    assert [random.word(np.uint64(1234567), index) for index in range(5)] == expected


def test_neighbouring_rows_and_batches_are_uniform_and_independent():
    draws = np.array(
        [
            [
                random.uniform(random.word(random.batch_stream(1, batch), row), 0)
                for row in range(70)
            ]
            for batch in range(70)
        ]
    )
    assert_has_cdf(draws.ravel(), stats.uniform.cdf)
    for first, second in [(draws[::2], draws[1::2]), (draws[:, ::2], draws[:, 1::2])]:
        cells = (3 * first).astype(int) * 3 + (3 * second).astype(int)
        assert_follows(cells.ravel().tolist(), dict.fromkeys(range(9), 1 / 9))


@kernel
def powers(bases, exponents, out):
    for index in range(len(out)):
        out[index] = vector_math.power(bases[index], exponents[index])


def test_powers_are_as_accurate_as_stated():
    rng = np.random.default_rng(0)
    bases, exponents, out = (
        np.exp(rng.uniform(-30, 3, 9999)),
        rng.uniform(-2, 21, 9999),
        np.zeros(9999),
    )
    powers(bases, exponents, out)
    np.testing.assert_allclose(out, bases**exponents, rtol=1e-9)
    assert vector_math.power(1.0, 16.0) == 1
    assert vector_math.log(1e300) == pytest.approx(300 * math.log(10))


def test_single_precision_is_as_accurate_as_stated():
    for x in np.geomspace(2.0**-30, 1 - 1e-7, 200, dtype=np.float32):
        assert vector_math.log_single(x) == pytest.approx(math.log(x), rel=1e-6, abs=0)
    for x in np.geomspace(1e-12, 5, 200, dtype=np.float32):
        for signed in x, -x:
            expected = pytest.approx(math.expm1(signed), rel=1e-6, abs=0)
            assert vector_math.expm1_single(signed) == expected
