"""`gamete report`, and the picture of `gamete solve --plot`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

import gamete as gm
from gamete.cli import reporting
from gamete.run.results.pictures import pictures


def report(
    store: reporting.StoreFile,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: NAME-report.html."),
    ] = None,
) -> None:
    """Write a store's report as one HTML file, even while its run goes on. Prints its path."""
    from gamete.run.store.reading import Contents

    with reporting.refusing():
        contents = Contents(reporting.store_of(store))
        file = output or store.with_name(f"{store.stem}-report.html")
        with _explaining(file):
            print(pictures("page").write(contents, file))


def plotter(file: Path, *others: Path | None) -> Callable[["gm.Result"], None]:
    """Find out before a search whether its picture can be saved. `others` must not be lost."""
    with reporting.refusing(), _explaining(file):
        canvas, page = pictures("canvas"), pictures("page")
        if file.suffix.lower() not in (*canvas.FORMATS, *page.SUFFIXES):
            raise ValueError(f"{file}: --plot must end in {', '.join(canvas.FORMATS)} or .html")
        if any(other and other.resolve() == file.resolve() for other in others):
            raise ValueError(f"{file}: --plot would overwrite another of this command's files")
        exists = os.access(file, os.F_OK)
        if file.is_dir() or not os.access(file if exists else file.parent, os.W_OK):
            raise OSError("it must be a file in a writable folder")

    def plot(result: "gm.Result") -> None:
        with reporting.refusing(), _explaining(file):
            if file.suffix.lower() in page.SUFFIXES:
                result.report(file)
            else:
                canvas.save(result.plot(ax=canvas.offscreen((7, 5.5))), file)

    return plot


@contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ValueError(str(error)) from None
    except OSError as error:
        raise ValueError(f"{file}: cannot be written: {error.strerror or error}") from None
