"""The report: one HTML file, with its pictures inside it."""

import base64
import io
import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style
from matplotlib.axes import Axes

import gamete
from gamete.core import checks
from gamete.report import archives, canvas, facts, fronts, genes, progress, tours
from gamete.run.results.result import Result
from gamete.run.store.reading import Contents, StoredResult

SUFFIXES = (".html", ".htm")
_SMALL, _SQUARE = (2.6, 2.3), (5.2, 4.8)
_IMPORTANCE_PLOTS = 4
# The browser draws the letters, so it shows scripts that Matplotlib's font lacks.
_STYLE = ["default", {"svg.fonttype": "none", "svg.hashsalt": "gamete"}]


def write(source: Result | Contents, path: str | os.PathLike[str]) -> Path:
    """Write the report of a result, or of a store, in which nothing need have succeeded."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the path of a file, not {checks.shown(path)}")
    file = Path(path)
    if isinstance(source, Contents):
        result: Result | None = source.result()
        store: Contents | None = source
    else:
        result, store = source, source.store if isinstance(source, StoredResult) else None
    if file.suffix.lower() not in SUFFIXES:
        raise ValueError(f"{file}: the name of a report must end in .html")
    if store and os.access(file, os.F_OK) and file.samefile(store.path):
        raise ValueError(f"{file}: the report would overwrite the store")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gamete.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    with matplotlib.style.context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        pictures = _pictures(result) if result else {}
    text = environment.get_template("page.html").render(
        title=store.path.name if store else file.stem,
        version=gamete.__version__,
        answer=facts.answer(result) if result else None,
        pictures=pictures,
        **facts.about(result, store),
    )
    file.write_text(text, encoding="utf-8", errors="backslashreplace")
    return file


def _pictures(result: Result) -> dict[str, list[tuple[str, str]]]:
    """For each section, its pictures: the words that stand for one, and its address."""
    objectives = list(result.front.objectives)
    found: dict[str, list[tuple[str, str]]] = {}

    def add(section: str, words: str, draw: Callable[[Axes], Any], *size: float) -> None:
        ax = canvas.offscreen((size[0], size[1]) if size else canvas.SIZE)
        draw(ax)
        found.setdefault(section, []).append((words, _address(ax)))

    if tours.has_map(result):
        add("answer", "The tour", partial(tours.tour, result), *_SQUARE)
    if result._archive is not None:
        words = f"The best in each of {result.summary()['archive']}"
        add("archive", words, partial(archives.heat_map, result))
    if len(objectives) > 1:
        add("front", "The front", partial(fronts.front, result))
    if fronts.has_hypervolume(result):
        add("front", "Hypervolume over time", partial(fronts.hypervolume, result))
    if len(objectives) == 1 and len(result.history.evaluations):
        add("progress", f"Progress of {objectives[0]}", partial(progress.best_value, result))
    if progress.has_violations(result):
        add("progress", "Constraint violation over time", partial(progress.violation, result))
    if progress.has_diversity(result):
        add("progress", "Diversity", partial(progress.diversity, result))
    if progress.changing_rates(result):
        add("progress", "Changing rates", partial(progress.rates, result))
    importances = _importances(result)
    for name, shares in importances.items():
        draw, height = partial(genes.draw_shares, shares, name), min(len(shares), genes.SHOWN)
        words = f"Importances for {name or 'all objectives'}"
        add("importances", words, draw, canvas.SIZE[0], 0.6 + 0.24 * height)
    chosen = genes.first_genes(result.layout, orders=False)
    if importances and len(chosen) == genes.SHOWN:
        chosen = genes.most_important(result.layout, next(iter(importances.values()))) or chosen
    if chosen:
        scatter = genes.GeneScatter(result, None)
        for gene in chosen:
            words = f"{gene.name} against {objectives[0]}"
            add("genes", words, partial(scatter.draw, gene), *_SMALL)
    return found


def _importances(result: Result) -> dict[str | None, dict[str, float]]:
    """For each objective, or under None for many. Empty if there is nothing to say."""
    names: list[Any] = list(result.front.objectives)
    try:
        found = {
            n: result.importances(n) for n in (names if len(names) <= _IMPORTANCE_PLOTS else [None])
        }
    except ValueError:  # There are too few results, or too many genes.
        return {}
    return {
        name: shares for name, shares in found.items() if len(shares) > 1 and any(shares.values())
    }


def _address(ax: Axes) -> str:
    figure: Any = ax.figure
    image = io.BytesIO()
    figure.savefig(image, format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
