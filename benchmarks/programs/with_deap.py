"""A problem in DEAP, with the same primitives and the same fitness function."""

import operator
import random
from functools import partial

from deap import algorithms, base, gp, tools

import gamete as gm


def primitive_set(space):
    arguments = space.arguments()
    primitives = gp.PrimitiveSet("main", len(arguments["variables"]))
    for name, given in arguments["functions"].items():
        if not given.takes:
            primitives.addTerminal(given.function, name)
        else:  # DEAP has no lazy functions: its ant's return a routine to be run later.
            function = partial(partial, given.function) if given.lazy else given.function
            primitives.addPrimitive(function, len(given.takes), name)
    for constant in arguments["constants"].get(None, ()):
        if isinstance(constant, gm.Integer):
            draw = partial(random.randint, int(constant.low), int(constant.high))
            primitives.addEphemeralConstant("constant", draw)
        else:
            primitives.addTerminal(constant)
    return primitives


def run(problem, seed):
    """The best value, the evaluations made, and the size of the best program."""
    settings, primitives, toolbox = problem.deap, primitive_set(problem.space), base.Toolbox()

    class Fitness(base.Fitness):
        weights = (problem.sign,)

    class Individual(gp.PrimitiveTree):
        def __init__(self, nodes):
            super().__init__(nodes)
            self.fitness = Fitness()

    def grower(method, low, high):
        return partial(getattr(gp, method), pset=primitives, min_=low, max_=high)

    toolbox.register("evaluate", lambda tree: (problem.fitness(gp.compile(tree, primitives)),))
    toolbox.register("select", tools.selTournament, tournsize=settings.tournament)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=grower(*settings.grafts), pset=primitives)
    for name in ("mate", "mutate") if settings.max_depth else ():
        toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), settings.max_depth))

    random.seed(seed)
    population = [Individual(grower(*settings.first)()) for _ in range(settings.population)]
    best, rates = tools.HallOfFame(1), (settings.crossover, settings.mutation)
    _, log = algorithms.eaSimple(
        population, toolbox, *rates, settings.generations, halloffame=best, verbose=False
    )
    return best[0].fitness.values[0], sum(log.select("nevals")), len(best[0])
