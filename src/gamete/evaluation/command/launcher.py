"""Running a command's program, and reading its result."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from gamete.core import checks
from gamete.evaluation.command.placeholders import INACTIVE, fill, fill_argument, genes_by_name
from gamete.evaluation.plain_data import plain, read_outputs
from gamete.evaluation.process_groups import ProcessGroup, how_it_ended, tie_group
from gamete.evaluation.replies import CallError

if TYPE_CHECKING:
    from gamete.evaluation.command.command import Command

MAX_RESULT_BYTES = 2**24
_ERROR_BYTES = 1500


class Launcher:
    """Runs one command from any number of threads. `names` are the space's genes."""

    def __init__(
        self, command: "Command", names: Sequence[str] = (), timeout: float | None = None
    ) -> None:
        self._command, self._names, self._timeout = command, names, timeout
        self._running: set[ProcessGroup] = set()
        self._closed = False

    def filled(self, solution: Any) -> tuple[list[str], dict[str, str]]:
        """The arguments, and the text of each input file."""
        command = self._command
        genes = dict.fromkeys(self._names, INACTIVE) | genes_by_name(solution)
        arguments: list[str] = []
        for at, text in enumerate(command.arguments):
            arguments += [command.files[at]] if at in command.files else fill_argument(text, genes)
        return arguments, {name: fill(text, genes) for name, text in command.templates.items()}

    def __call__(self, solution: Any) -> Any:
        arguments, inputs = self.filled(solution)
        with ExitStack() as stack:
            fresh = tempfile.TemporaryDirectory(prefix="gamete-", ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(fresh))
            for name, text in inputs.items():
                (folder / name).write_bytes(text.encode(errors="surrogateescape"))
            # Files, unlike pipes, neither fill up nor stay open in a child that was left behind.
            given, printed, errors = (stack.enter_context(tempfile.TemporaryFile()) for _ in "ioe")
            given.write(json.dumps(plain(solution)).encode() + b"\n")
            given.seek(0)
            try:
                self._run(arguments, cwd=folder, stdin=given, stdout=printed, stderr=errors)
                return self._result(folder, printed)
            except CallError as error:
                kind, cause = error.args
                tail = _end_of(errors, _ERROR_BYTES)
                said = f". Its standard error ends: {tail}" if tail else ""
                raise CallError(kind, f"the command {cause}{said}") from None

    def close(self) -> None:
        """End the programs that are running."""
        self._closed = True
        for group in list(self._running):
            group.end()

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


def _detached(lifeline: int) -> dict[str, Any]:
    """How to start a program that the terminal's Ctrl-C does not reach."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True, "pass_fds": [lifeline]}


def _end_of(file: IO[bytes], length: int) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - length))
    return file.read().decode("utf-8-sig", errors="replace").strip()
