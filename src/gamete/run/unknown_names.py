"""Refusing a name that is not a setting, with a suggestion."""

import difflib
from collections.abc import Collection, Iterable

#: What other optimisers call Gamete's keywords.
_ELSEWHERE = {
    "max_evals": "n_trials n_calls n_evals n_eval budget maxfev maxfun maxfevals max_nfev"
    " max_evaluations num_samples",
    "max_generations": "maxiter max_iter n_iter niter ngen n_gen generations num_generations",
    "max_time": "time_limit max_runtime maxtime",
    "target": "ftarget stopval",
    "patience": "tol ftol xtol atol stop_criteria early_stopping",
    "seed": "random_state random_seed rng",
    "initial": "x0 init guess initial_population",
    "workers": "n_jobs n_workers num_workers processes parallel_processing",
    "batch": "vectorized fitness_batch_size",
    "progress": "verbose disp show_progress_bar",
    "algorithm": "method sampler optimizer",
    "callback": "callbacks on_generation",
    "store": "storage checkpoint",
    "on_error": "catch",
}
_ADVICE = {
    "args kwargs": "bind other arguments to the fitness, as functools.partial does",
    "bounds gene_space": "give bounds in the space, such as gm.Real(low, high)",
    "popsize pop_size population population_size sol_per_pop": (
        "give it to an algorithm, such as algorithm=gm.GA(population=50)"
    ),
    "jac hess": "derivatives are not used",
}


def refuse_unknown(keywords: Iterable[str], known: Collection[str], noun: str = "keyword") -> None:
    for name in keywords:
        if name not in known:
            raise TypeError(f"unknown {noun} {name!r}: {_hint(name, known, noun)}")


def _hint(name: str, known: Collection[str], noun: str) -> str:
    advice = [text for names, text in _ADVICE.items() if name in names.split()]
    if advice and noun == "keyword":
        return advice[0]
    meant = [ours for ours, theirs in _ELSEWHERE.items() if name in theirs.split()]
    # A name whose meaning is known is no misspelling, even where that setting does not exist.
    near = meant or difflib.get_close_matches(name, known, n=1, cutoff=0.7)
    if near and near[0] in known:
        return f"did you mean {near[0]!r}?"
    return f"there are {', '.join(known)}"
