"""The travelling-salesman problem."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from gamete.algorithms.ga import GA
from gamete.algorithms.protocol.search import Algorithm
from gamete.problems.tours.eax.algorithm import EAX
from gamete.problems.tours.instance import TourInstance
from gamete.problems.tours.local_search import OrOpt
from gamete.problems.tours.writing import Columns, choose_writer
from gamete.run.settings import Keywords

# Keywords under which a tour's length is not its whole story, while EAX goes by length alone.
_BEYOND_LENGTH = ("repair", "valid", "noisy", "dynamic", "asynchronous")


class Tour(TourInstance):
    """The shortest way to visit every city once. A solution is an order of their positions.

    Args:
        points: One row a city, of two or three coordinates.
        matrix: Instead of points: `matrix[a, b]` is the cost from a to b. The diagonal is unused.
            Infinity means that there is no road, and a tour that takes one has that length.
        distance: For points: "euclidean" (the default); "sphere", for latitude and longitude in
            degrees, in kilometres; or one of TSPLIB's rules, which give whole numbers: "rounded",
            "ceiling", "att", "geo", "manhattan" or "max".
        names: One for each city.
        start: The name or the position of the first city. An order is read from there, and round.
        end: The same for the last city, which is taken last wherever an order has it. The route
            is then open, unless this is its start too.
        open: Whether the route ends at its last city, instead of returning.
        fixed: Pairs of positions that must be neighbours; in an asymmetric problem, in that order.
            A tour without one of them has infinite length.
    """

    columns = Columns()  # What a saved route keeps of the sheet that the tour was read from.

    def algorithm(self, limits: Keywords) -> Algorithm:
        is_plain = not any(limits.get(name) for name in _BEYOND_LENGTH)
        return EAX(self) if is_plain else GA(improve=OrOpt(self))

    def report(self, solution: Any) -> dict[str, Any]:
        order = self.visits(solution).tolist()
        names = {"names": [self.names[city] for city in order]} if self.names else {}
        return {"solution": order, **names}

    def describe(self, solution: Any) -> str:
        order = self.visits(solution).tolist()
        stops = [self.names[city] if self.names else str(city) for city in order]
        shown = [stop if stop.isprintable() else repr(stop) for stop in stops]
        return "route: " + " > ".join(shown + shown[: self.route.closed])

    def writer(self, path: Path) -> Callable[[Any], None]:
        return choose_writer(self, self.columns, path)
