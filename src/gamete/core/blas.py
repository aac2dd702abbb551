"""Linear algebra on one thread, since its results change with the number of threads."""

import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from gamete.jit.steps import Step

# The thread count belongs to the whole process, so two runs in two threads must take turns.
_LOCK = threading.RLock()


@cache
def _libraries(has_scipy: bool) -> list[Any]:
    """Those that are loaded. SciPy brings one of its own, so it prompts a second look."""
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def on_one_thread(function: Callable[[], object]) -> Step:
    """A step that limits NumPy's BLAS while it runs. The user's fitness keeps all its threads."""

    def limited() -> None:
        with _LOCK:
            libraries = _libraries("scipy.linalg" in sys.modules)
            counts = [(library, library.get_num_threads()) for library in libraries]
            threaded = [(library, count) for library, count in counts if count != 1]
            try:
                for library, _ in threaded:
                    library.set_num_threads(1)
                function()
            finally:
                for library, count in threaded:
                    library.set_num_threads(count)

    return limited
