import pytest

import gamete as gm


@pytest.mark.parametrize(
    ("keyword", "hint"),
    [
        ("n_trials", "did you mean 'max_evals'"),
        ("n_jobs", "did you mean 'workers'"),
        ("maxiter", "did you mean 'max_generations'"),
        ("random_state", "did you mean 'seed'"),
        ("x0", "did you mean 'initial'"),
        ("sead", "did you mean 'seed'"),
        ("args", "functools.partial"),
        ("popsize", r"gm.GA\(population="),
        ("colour", "there are algorithm"),
    ],
)
def test_another_librarys_keyword_gets_the_right_hint(keyword, hint):
    with pytest.raises(TypeError, match=f"unknown keyword '{keyword}': .*{hint}"):
        gm.minimize(sum, gm.Bits(3), **{keyword: 5})
