"""How a run went, generation by generation."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gamete.jit.arrays import Floats, Ints
from gamete.run.results.frames import data_frame

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class History:
    """How a run went. Past 65,536 generations it keeps every 2nd, then every 4th, and the last.

    Attributes:
        best: The best feasible value found so far; NaN until there is one.
        mean, std: Of the population's finite values. A generation that was cut short leaves the
            population as it was; if that was the first, they are of what had been evaluated.

    With several objectives, those three have a column for each.
    """

    generation: Ints
    evaluations: Ints
    best: Floats
    mean: Floats
    std: Floats
    objectives: tuple[str, ...]

    def to_frame(self) -> "pandas.DataFrame":
        columns: dict[str, Any] = {"generation": self.generation, "evaluations": self.evaluations}
        for name in ("best", "mean", "std"):
            values = getattr(self, name)
            if values.ndim == 1:
                columns[name] = values
            else:
                columns |= {
                    f"{name}.{o}": v for o, v in zip(self.objectives, values.T, strict=True)
                }
        return data_frame(columns)
