import numpy as np
import pytest
from scipy import optimize

import gamete as gm

BOX = [(-2, 2)] * 2


def solve(fun=optimize.rosen, x0=(0, 0), bounds=BOX, options=None, **arguments):
    options = {"seed": 1, "maxfev": 400} | (options or {})
    return optimize.minimize(
        fun, x0, method=gm.scipy_method, bounds=bounds, options=options, **arguments
    )


@pytest.mark.parametrize("bounds", [BOX, optimize.Bounds(-2, 2)])
def test_it_starts_at_x0_and_counts_its_calls(bounds):
    calls = []

    def bowl(x, centre):
        calls.append(x.tolist())
        return np.array([((x - centre) ** 2).sum()])

    result = solve(bowl, [1, -1], bounds, args=(0.5,), options={"maxfev": 100})
    assert isinstance(result, optimize.OptimizeResult)
    assert result.success
    assert [1, -1] in calls
    assert result.nfev == len(calls) == 100
    assert result.x == pytest.approx([0.5, 0.5], abs=1e-4)


@pytest.mark.parametrize(
    "constraints",
    [
        {"type": "ineq", "fun": lambda x, least: x.sum() - least, "args": (1,)},
        [{"type": "eq", "fun": lambda x: x.sum() - 1}],
        optimize.LinearConstraint([[1, 1], [1, 0]], [1, -np.inf], [3, np.inf]),
        [optimize.NonlinearConstraint(lambda x: -x.sum(), -np.inf, -1)],
    ],
)
def test_each_form_of_constraint(constraints):
    result = solve(lambda x: x @ x, constraints=constraints)
    assert result.maxcv == 0
    assert result.x == pytest.approx([0.5, 0.5], abs=1e-3)


def test_nothing_feasible_is_no_success():
    with pytest.warns(UserWarning, match="no feasible"):
        result = solve(constraints=optimize.LinearConstraint([1, 1], 5), options={"maxfev": 50})
    assert not result.success
    assert result.maxcv == pytest.approx(5 - result.x.sum())


def test_both_forms_of_callback():
    seen = []

    def stop(intermediate_result):
        seen.append(intermediate_result)
        raise StopIteration

    result = solve(callback=stop)
    assert (result.success, result.fun, len(seen)) == (False, seen[0].fun, 1)
    result = solve(callback=seen.append, options={"maxiter": 3})
    assert seen[-1].tolist() == result.x.tolist()


@pytest.mark.parametrize("bounds", [None, [(0, None)] * 2, optimize.Bounds(0)])
def test_bounds_may_be_missing(bounds):
    assert solve(x0=(3, 0.2), bounds=bounds).x == pytest.approx([1, 1], abs=1e-4)


def test_bounds_must_fit():
    with pytest.raises(ValueError, match="for each of the 2 variables"):
        solve(bounds=[(0, 1)] * 3)


def test_nothing_is_silently_ignored():
    with pytest.raises(TypeError, match="did you mean 'maxfev'"):
        solve(options={"maxfevs": 5})
    with pytest.raises(TypeError, match="one setting"):
        solve(options={"max_evals": 5})
    for argument in {"tol": 1e-3}, {"jac": optimize.rosen_der}, {"x0": (9, 0)}:
        with pytest.warns(optimize.OptimizeWarning, match=next(iter(argument))):
            solve(options={"maxfev": 5}, **argument)


def test_options_and_constraints_are_taken_as_scipy_takes_them():
    limits = np.array([{"type": "ineq", "fun": lambda x, i=i: 0.5 - x[i]} for i in range(2)])
    with pytest.warns(optimize.OptimizeWarning, match="ftol"):
        result = solve(
            constraints=limits, options={"disp": 0, "maxiter": 1e3, "maxfev": 3e2, "ftol": 1e-9}
        )
    assert result.nfev == 300
    assert result.x == pytest.approx([0.5, 0.25], abs=0.01)
