"""What gives each result of this package its picture."""

from typing import TYPE_CHECKING

from gamete.run.results.pictures import pictures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Plotted:
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the result on these Matplotlib axes, or on new ones, and return them."""
        drawn: Axes = pictures("theory").plot(self, ax)
        return drawn
