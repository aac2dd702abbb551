"""The peers' traces. They are slow to make, so a file can keep them between runs."""

import json
from pathlib import Path

from benchmarks.mixed.peers import PEERS
from benchmarks.mixed.problem import Problem, Recorder, Trace


class PeerTraces:
    """The file has a line of JSON for each run. Delete it after changing a problem or a peer."""

    def __init__(self, path: Path | None, longest: int) -> None:
        """No peer plans for its budget, so the start of one long run is also a shorter run."""
        self._path, self._longest = path, longest
        lines = path.read_text().splitlines() if path and path.exists() else []
        self._traces = dict(map(json.loads, lines))

    def get(self, peer: str, problem: Problem, seed: int) -> Trace:
        key = f"{peer}/{problem.name}/{seed}/{self._longest}"
        if key not in self._traces:
            evaluate = Recorder(problem)
            PEERS[peer](problem, evaluate, self._longest, seed)
            self._traces[key] = evaluate.trace
            if self._path:
                with self._path.open("a") as file:
                    print(json.dumps([key, evaluate.trace]), file=file)
        return self._traces[key]
