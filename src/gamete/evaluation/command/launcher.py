"""Running a command's program, and reading its result."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from gamete.core import checks
from gamete.evaluation.command.inputs import temporary_folder
from gamete.evaluation.command.placeholders import INACTIVE, fill, fill_argument, genes_by_name
from gamete.evaluation.plain_data import plain, read_outputs
from gamete.evaluation.process_groups import ProcessGroup, how_it_ended, tie_group
from gamete.evaluation.replies import CallError

if TYPE_CHECKING:
    from gamete.evaluation.command.command import Command

MAX_RESULT_BYTES = 2**24
_OUTPUT_BYTES, _ERROR_BYTES = 600, 1000  # Together they fit in a failure's message.
_SHELL_SYNTAX = re.compile(r'[&|<>^%!"\r\n]')


class Launcher:
    """Runs one command from any number of threads. `names` are the space's genes."""

    def __init__(
        self, command: "Command", names: Sequence[str] = (), timeout: float | None = None
    ) -> None:
        self._command, self._names, self._timeout = command, names, timeout
        self._running: set[ProcessGroup] = set()
        self._closed, self._inputs = False, command.inputs

    def filled(
        self, solution: Any, copies: Mapping[Path, Path]
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments, with these copies for the data files, and the text of each template."""
        command = self._command
        genes = dict.fromkeys(self._names, INACTIVE) | genes_by_name(solution)
        files = command.files | {at: str(copies.get(p, p)) for at, p in command.data_files.items()}
        filled = [
            [files[at]] if at in files else fill_argument(text, genes)
            for at, text in enumerate(command.arguments)
        ]
        program, *rest = (word for words in filled for word in words)
        program = command.program(program)
        if sys.platform == "win32" and program.lower().endswith((".bat", ".cmd")):
            _refuse_shell_syntax(set(rest).difference(command.arguments, files.values()))
        templates = {name: fill(text, genes) for name, text in command.templates.items()}
        return [program, *rest], templates

    def __call__(self, solution: Any) -> Any:
        with ExitStack() as stack:
            # The working folder lies one level down, so that no other call shares "../" either.
            own = Path(stack.enter_context(temporary_folder()))
            (folder := own / "work").mkdir()
            copies = stack.enter_context(self._inputs.copied(own / "inputs"))
            arguments, templates = self.filled(solution, copies)
            for name, text in templates.items():
                (folder / name).write_bytes(text.encode(errors="surrogateescape"))
            # Files, unlike pipes, neither fill up nor stay open in a child that was left behind.
            streams = {
                name: stack.enter_context(tempfile.TemporaryFile())
                for name in ("stdin", "stdout", "stderr")
            }
            streams["stdin"].write(json.dumps(plain(solution)).encode() + b"\n")
            streams["stdin"].seek(0)
            try:
                self._run(arguments, cwd=folder, **streams)
                result = self._result(folder, streams["stdout"])
            except CallError as error:
                kind, cause = error.args
                said = self._keep(folder, streams) + _last_words(streams)
            else:
                if _has_nan(result):
                    self._keep(folder, streams)
                return result
        raise CallError(kind, f"the command {cause}{said}")

    def close(self) -> None:
        """End the programs that are running."""
        self._closed = True
        for group in list(self._running):
            group.end()
        self._inputs.close()

    def _keep(self, folder: Path, streams: Mapping[str, IO[bytes]]) -> str:
        """Keep a failed call's folder if that was asked for, and say where."""
        home = self._command.keep_failed
        if home is None or self._closed:
            return ""
        try:
            home.mkdir(parents=True, exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix="call-", dir=home))
            shutil.move(folder, kept)
            for name, stream in streams.items():
                stream.seek(0)
                with (kept / f"{name}.txt").open("wb") as file:
                    shutil.copyfileobj(stream, file)
        except OSError as error:
            return f". Its folder could not be kept: {error}"
        return f". Its folder is kept in {kept}"

    def _run(self, arguments: list[str], **streams: Any) -> None:
        late = threading.Event()
        with ExitStack() as stack:
            lifeline, held = os.pipe()
            stack.callback(os.close, lifeline)
            stack.callback(os.close, held)
            child = subprocess.Popen(arguments, **_detached(lifeline), **streams)
            stack.callback(child.wait)
            group = ProcessGroup(child.pid)
            stack.callback(group.end)
            tie_group(lifeline, child.pid)
            self._running.add(group)
            stack.callback(self._running.discard, group)

            def give_up() -> None:
                late.set()
                group.end()

            if self._timeout is not None:
                timer = threading.Timer(self._timeout, give_up)
                timer.start()
                stack.callback(timer.cancel)
            if not self._closed:
                child.wait()
        if child.returncode and late.is_set():
            raise CallError("timeout", f"took more than {self._timeout:g} s")
        if child.returncode:
            raise CallError("command", how_it_ended(child.returncode))

    def _result(self, folder: Path, printed: IO[bytes]) -> Any:
        name = self._command.output
        if name is None:
            text = _end_of(printed, MAX_RESULT_BYTES)
        else:
            try:
                with (folder / name).open("rb") as written:
                    text = _end_of(written, MAX_RESULT_BYTES)
            except OSError as error:
                raise CallError("command", f"left no readable {name}: {error.strerror}") from None
            if text.startswith(("{", "[")):
                with suppress(ValueError):
                    return read_outputs(text)
        line = text.splitlines()[-1] if text else ""
        try:
            return read_outputs(line)
        except ValueError:
            cause = f"ended {name or 'its output'} with {checks.shown(line)}"
            raise CallError("command", f"{cause}, which is no number or JSON object") from None


def _refuse_shell_syntax(words: set[str]) -> None:
    for word in filter(_SHELL_SYNTAX.search, words):
        raise ValueError(
            f"cmd.exe runs a batch file, and would take {word!r} for its own syntax: pass that gene"
            " in a template, or read it from standard input"
        )


def _last_words(streams: Mapping[str, IO[bytes]]) -> str:
    ends = {
        "output": _end_of(streams["stdout"], _OUTPUT_BYTES),
        "error": _end_of(streams["stderr"], _ERROR_BYTES),
    }
    return "".join(f". Its standard {name} ends: {end}" for name, end in ends.items() if end)


def _has_nan(result: Any) -> bool:
    items = result.values() if isinstance(result, dict) else result
    return any(item != item for item in ([result] if isinstance(result, float) else items))


def _detached(lifeline: int) -> dict[str, Any]:
    """How to start a program that the terminal's Ctrl-C does not reach."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True, "pass_fds": [lifeline]}


def _end_of(file: IO[bytes], length: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - length))
    return file.read().decode("utf-8-sig", errors="replace").strip()
