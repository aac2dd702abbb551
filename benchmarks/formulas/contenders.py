"""The regressors that are compared. Each is imported only when it is used."""


def gamete(options, noise=1.0):
    from gamete.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        max_time=options.seconds,
        max_evals=options.evaluations,
        n_jobs=options.threads,
        random_state=options.seed,
    )


def operon(options, noise=1.0):
    """NSGA-II on error and length, with fitted constants and a choice by description length.

    That choice needs the size of the noise, which Gamete is not told.
    """
    from pyoperon.sklearn import SymbolicRegressor

    return SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,square,sqrt,exp,log,sin,cos,tanh,constant,variable",
        objectives=["r2", "length"],
        optimizer_iterations=5,
        uncertainty=[noise],
        generations=10**6,
        max_evaluations=options.evaluations or 10**9,
        max_time=options.seconds and round(options.seconds),
        n_threads=options.threads,
        random_state=options.seed,
    )


CONTENDERS = {"gamete": gamete, "operon": operon}


def add_options(parser):
    parser.add_argument("--contender", choices=CONTENDERS, default="gamete")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--evaluations", type=int)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)


def text_of(model):
    return getattr(model, "formula_", None) or model.get_model_string(model.model_, 4)
