"""The regressors that are compared. Each is imported only when it is used."""


def gamete(options):
    from gamete.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        max_time=options.seconds,
        max_evals=options.evaluations,
        n_jobs=options.threads,
        random_state=options.seed,
    )


def operon(options):
    """NSGA-II on error and length, with fitted constants and a choice by description length."""
    from pyoperon.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=options.evaluations or 10**9,
        max_time=options.seconds and round(options.seconds),
        n_threads=options.threads,
        random_state=options.seed,
    )


CONTENDERS = {"gamete": gamete, "operon": operon}
