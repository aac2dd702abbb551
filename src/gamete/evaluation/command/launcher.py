"""Running a command's program, and reading its result."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Protocol

from gamete.core import checks
from gamete.evaluation.command.inputs import InputFiles, temporary_folder
from gamete.evaluation.plain_data import plain, read_outputs
from gamete.evaluation.process_groups import ProcessGroup, how_it_ended, tie_group
from gamete.evaluation.replies import CallError

MAX_RESULT_BYTES = 2**24
_OUTPUT_BYTES, _ERROR_BYTES = 600, 1000  # Together they fit in a failure's message.


class Launchable(Protocol):
    """What a launcher needs of a `Command`."""

    output: str | None
    keep_failed: Path | None
    inputs: InputFiles

    def filled(
        self, solution: Any, names: Sequence[str], copies: Mapping[Path, Path]
    ) -> tuple[list[str], dict[str, str]]: ...


class Launcher:
    """Runs one command from any number of threads. `names` are the space's genes."""

    def __init__(
        self, command: Launchable, names: Sequence[str] = (), timeout: float | None = None
    ) -> None:
        self._command, self._names, self._timeout = command, names, timeout
        self._running: set[ProcessGroup] = set()
        self._closed, self._inputs = False, command.inputs

    def __call__(self, solution: Any) -> Any:
        with ExitStack() as stack:
            # The working folder lies one level down, so that no other call shares "../" either.
            own = Path(stack.enter_context(temporary_folder()))
            (folder := own / "work").mkdir()
            copies = stack.enter_context(self._inputs.copied(own / "inputs"))
            arguments, templates = self._command.filled(solution, self._names, copies)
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
