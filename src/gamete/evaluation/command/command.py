"""An outside program as a fitness."""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from gamete.core import checks
from gamete.evaluation.command.inputs import InputFiles
from gamete.evaluation.command.placeholders import INACTIVE, fill, fill_argument, genes_by_name

PathLike = str | os.PathLike[str]
_SCRIPT = re.compile(r"\.(bat|cmd|jar|jl|js|lua|m|pl|ps1|py|r|rb|sh|tcl)", re.IGNORECASE)
_SHELL_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


class Command:
    """Runs a program for each candidate, in a fresh folder and without a shell.

    The program gets the solution as JSON on standard input. The last line that it prints is the
    result: a number, numbers with spaces between, or a JSON object of named outputs.

    Args:
        arguments: The program and its arguments. `{width}` stands for that gene, `{x[0]}` for an
            item, and `{width:.3f}` sets a format. A file or folder that is named by a relative
            path is copied for each call, unless it is the program or its script.
        template: A file, or a list of them, to copy into the fresh folder with genes filled in.
        output: A file that the program writes in the fresh folder, to be read for the result.
        folder: Where relative paths start. Default: the current folder.
        keep_failed: A folder in which to keep each failed call's folder, with all that it printed.
    """

    def __init__(
        self,
        arguments: Sequence[PathLike],
        *,
        template: PathLike | Sequence[PathLike] | None = None,
        output: PathLike | None = None,
        folder: PathLike = ".",
        keep_failed: PathLike | None = None,
    ) -> None:
        if not isinstance(arguments, list | tuple) or not arguments:
            raise TypeError(
                'arguments must be a list such as ["./sim", "--width", "{width}"], since no shell'
                f" splits it, not {checks.shown(arguments)}"
            )
        self.arguments = [_text(f"arguments[{at}]", item) for at, item in enumerate(arguments)]
        self.output = None if output is None else _text("output", output)
        if self.output is not None and _leaves_folder(Path(self.output)):
            raise ValueError(
                f"output must be a name inside the fresh folder, which no other call shares,"
                f" not {self.output!r}"
            )
        base = self._base = Path(_text("folder", folder)).absolute()
        self.keep_failed = None if keep_failed is None else base / _text("keep_failed", keep_failed)
        listed = template if isinstance(template, list | tuple) else [template] if template else []
        paths = [base / _text("template", path) for path in listed]
        self.templates = {path.name: _read_template(path) for path in paths}
        if len(self.templates) < len(paths):
            raise ValueError(f"each template needs a file name of its own, unlike {listed}")
        #: By position, the arguments that must be made absolute to work from the fresh folder.
        self.files = {
            at: str(base / text)
            for at, text in enumerate(self.arguments)
            if self._names_file(base, at, text)
        }
        self._data_files = self._find_data_files()
        self.inputs = InputFiles(Path(os.path.normpath(base)), set(self._data_files.values()))

    def __call__(self, solution: Any) -> Any:
        """Run the program once, and return its outputs."""
        from gamete.evaluation.command.launcher import Launcher

        return Launcher(self)(solution)

    def __repr__(self) -> str:
        return f"Command({self.arguments!r})"

    def filled(
        self, solution: Any, names: Sequence[str], copies: Mapping[Path, Path]
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments, with these copies for the data files, and the text of each template."""
        genes = dict.fromkeys(names, INACTIVE) | genes_by_name(solution)
        files = self.files | {at: str(copies.get(p, p)) for at, p in self._data_files.items()}
        filled = [
            [files[at]] if at in files else fill_argument(text, genes)
            for at, text in enumerate(self.arguments)
        ]
        program, *rest = (word for words in filled for word in words)
        program = self._program(program)
        if sys.platform == "win32" and program.lower().endswith((".bat", ".cmd")):
            _refuse_shell_syntax(set(rest).difference(self.arguments, files.values()))
        templates = {name: fill(text, genes) for name, text in self.templates.items()}
        return [program, *rest], templates

    def _find_data_files(self) -> dict[int, Path]:
        """By position, those of `files` that a call must not share with another."""
        paths = {at: Path(os.path.normpath(path)) for at, path in self.files.items() if at}
        script = next((at for at, path in paths.items() if _is_script(path)), None)
        base = Path(os.path.normpath(self._base))
        relative = [at for at in paths if at != script and not Path(self.arguments[at]).anchor]
        return {at: paths[at] for at in relative if not base.is_relative_to(paths[at])}

    def _names_file(self, base: Path, at: int, text: str) -> bool:
        if os.path.normpath(text) in (*self.templates, self.output, "."):
            return False
        if text.replace(os.sep, "/").startswith(("./", "../")):
            return "{" not in text and (at == 0 or os.access(base / text, os.F_OK))
        # os.path, unlike pathlib, takes an argument that is too long for a file's name.
        is_file = os.path.isfile(base / text)  # noqa: PTH113
        # A shell looks for a program on the search path first, and Windows in the folder.
        is_searched = at == 0 and os.sep not in text and sys.platform != "win32"
        return is_file and not (is_searched and shutil.which(text))

    def _program(self, name: str) -> str:
        """Windows adds .bat and the like only in a shell, so there it is done here."""
        if sys.platform != "win32":
            return name
        endings = ["", *os.environ.get("PATHEXT", ".exe").split(";")]
        beside = (self._base / f"{name}{ending}" for ending in endings)
        return str(next(filter(Path.is_file, beside), None) or shutil.which(name) or name)


def _refuse_shell_syntax(words: set[str]) -> None:
    for word in filter(_SHELL_SYNTAX.search, words):
        raise ValueError(
            f"cmd.exe runs a batch file, and would take {word!r} for its own syntax: pass that gene"
            " in a template, or read it from standard input"
        )


def _is_script(path: Path) -> bool:
    if _SCRIPT.fullmatch(path.suffix):
        return True
    try:
        with path.open("rb") as file:
            return file.read(2) == b"#!"
    except OSError:
        return False


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} must be text or a path, not {checks.shown(value)}")
    return os.fsdecode(value)


def _leaves_folder(path: Path) -> bool:
    return path.is_absolute() or ".." in path.parts


def _read_template(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise ValueError(f"template {path} cannot be read: {error.strerror}") from None
