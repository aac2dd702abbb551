"""Evolution strategies (Rechenberg, 1973; Schwefel, 1977), as presets of the GA's engine."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

from gamete.algorithms.ga import GA, MAX_POPULATION
from gamete.algorithms.protocol.search import Search, Task
from gamete.core import checks
from gamete.core.state import Context
from gamete.operators import slots
from gamete.operators.crossover import Arithmetic, Uniform
from gamete.operators.defaults import default_crossover, strategy_mutation
from gamete.operators.mutation import Gaussian
from gamete.operators.schedule import OneFifth, SelfAdaptive
from gamete.operators.selection import Random
from gamete.operators.slots import Operators, VariationSlot
from gamete.operators.survival import Comma, Plus
from gamete.spaces.space import Space

_SIGMA = 0.2


@dataclass(frozen=True)
class ES:
    """`mu` parents, picked at random, make `lam` children, and the best `mu` survive.

    Real genes all move by a normal step, whose size adapts: by the one-fifth rule in a (1+1), and
    otherwise by log-normal self-adaptation. Other genes get the usual mutation of their space, and
    beside them the rule aims at one success in twenty.

    Args:
        plus: Whether parents compete with their children, who win ties. Default: only if there are
            no more children than parents.
        recombination: A child first takes each gene from one of two parents ("discrete") or, for
            numbers, their mean ("intermediate"). Other genes get their space's usual crossover.
        sigma: The first step size, as a share of each real gene's range. Default: 0.2.
        mutation: Another mutation, as for `GA`.
    """

    mu: int = 15
    lam: int = 100
    plus: bool | None = None
    _: KW_ONLY
    recombination: Literal["discrete", "intermediate"] | None = None
    sigma: float | None = None
    mutation: VariationSlot = "auto"

    def __post_init__(self) -> None:
        checks.whole("mu", self.mu, 1, MAX_POPULATION)
        checks.whole("lam", self.lam, 1, MAX_POPULATION)
        if self.plus is not None and not checks.flag("plus", self.plus) and self.lam <= self.mu:
            raise ValueError(f"lam must be above mu={self.mu} with plus=False, not {self.lam}")
        if self.recombination is not None:
            checks.one_of("recombination", self.recombination, ("discrete", "intermediate"))
            checks.whole("with recombination, mu", self.mu, 2)
        if self.sigma is not None:
            checks.number("sigma", self.sigma, 0, 1, above=True)
        slots.variations("mutation", self.mutation)

    def start(self, task: Task, context: Context) -> Search:
        task.require_one_objective(self)
        if len(task.initial) > self.mu:
            raise ValueError(
                f"initial has {len(task.initial)} solutions, and may have at most mu={self.mu}"
            )
        plus, layout = self.lam <= self.mu if self.plus is None else self.plus, task.layout
        scales = [part.space.scale for part in layout.parts]
        gaussian = self._gaussian(mixed=not all(scale and not scale.whole for scale in scales))

        def usual(slot: str, space: Space) -> Operators:
            return strategy_mutation(space, space.size / layout.size, gaussian)

        mutation = slots.with_defaults("mutation", self.mutation, layout, usual)
        crossover = slots.with_defaults("crossover", "auto", layout, self._recombination)
        if self.sigma is not None and gaussian not in slots.variations("mutation", mutation):
            raise ValueError(f"sigma={self.sigma} is for real genes with the default mutation")
        if self.recombination == "intermediate" and not any(scales):
            raise ValueError("recombination='intermediate' needs Real, Integer or Simplex genes")
        engine = GA(
            self.mu,
            offspring=self.lam,
            selection=Random(),
            crossover=crossover,
            mutation=mutation,
            survival=Plus() if plus else Comma(),
            elites=0,
        )
        return replace(engine.start(task, context), algorithm=replace(self, plus=plus))

    def _gaussian(self, mixed: bool) -> Gaussian:
        sigma, blend = self.sigma or _SIGMA, self.recombination is not None
        # Changes to other genes spoil up to three children in four, however small the step is.
        rule = OneFifth(sigma, high=1, success=0.05 if mixed else 0.2)
        carried = SelfAdaptive(sigma, high=1, blend=blend)
        return Gaussian(rule if self.mu == self.lam == 1 else carried, rate=1, relative=True)

    def _recombination(self, slot: str, space: Space) -> Operators:
        if self.recombination is None:
            return None
        if space.scale and self.recombination == "intermediate":
            return Arithmetic(0.5, rate=1)
        if space.scale or space.varies_in_length:
            return Uniform(rate=1)
        usual = default_crossover(space)
        if usual is None:
            raise ValueError(f"recombination needs a crossover, and {space} has none")
        return replace(usual, rate=1) if hasattr(usual, "rate") else usual  # type: ignore[type-var]
