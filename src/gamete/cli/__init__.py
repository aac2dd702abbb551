"""The command line. Commands import the rest of Gamete only when they run, so --help is quick."""

import atexit
import gc

import typer

from gamete.cli.export import export
from gamete.cli.formula import formula
from gamete.cli.report import report
from gamete.cli.run import run
from gamete.cli.solve import solve
from gamete.cli.study import add, amend, ask, status, tell

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(solve)
app.command()(formula)
app.command()(run)
app.command()(ask)
for command in (tell, add, amend):
    app.command(context_settings={"ignore_unknown_options": True})(command)  # As -1.5 is none.
app.command()(status)
app.command()(export)
app.command()(report)


@app.callback()
def _about() -> None:
    """Genetic algorithms and evolution strategies."""


def main() -> None:
    # Numba makes many objects. Looking for garbage among them adds a fifth to a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    app(prog_name="gamete")
