"""A formula that was found."""

from dataclasses import dataclass, field

from gamete.jit.arrays import Floats
from gamete.problems.formulas.expression import Sum, values_of


@dataclass(frozen=True)
class Formula:
    """A formula, and how it fits the rows that it was found from.

    Attributes:
        text: Python and SymPy can read it.
        complexity: The length of its description, in nats.
        rmse: The root of its mean squared error.
        r2: The share of the target's variance that it explains.
        chosen: Whether it is the one to use.
    """

    text: str
    complexity: float
    rmse: float
    r2: float
    chosen: bool
    terms: Sum = field(repr=False)

    def predict(self, table: Floats) -> Floats:
        """Its value for each row of a 2-D array of floats, or NaN where it is undefined."""
        return values_of(self.terms, table)

    def __str__(self) -> str:
        return self.text
