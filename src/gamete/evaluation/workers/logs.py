"""Passing what a fitness logs in a worker to the handlers of the run's own process."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from logging.handlers import QueueHandler

#: By name: each logger's level, whether it propagates, and whether it has a handler.
Loggers = dict[str, tuple[int, bool, bool]]
Send = Callable[[str, logging.LogRecord], None]


def loggers() -> Loggers:
    """How this process logs. Loggers that nobody has set up are left out."""
    found = {}
    for name, logger in [("", logging.root), *logging.root.manager.loggerDict.items()]:
        if isinstance(logger, logging.Logger):
            is_handled = any(type(h) is not logging.NullHandler for h in logger.handlers)
            if is_handled or logger.level or not logger.propagate:
                found[name] = logger.level, logger.propagate, is_handled
    return found


@contextmanager
def forwarding(wanted: Loggers | None, send: Send) -> Iterator[None]:
    """Log at these levels, and `send` each record in place of the handlers that the run has too."""
    with ExitStack() as restore:
        for name, (level, propagates, is_handled) in (wanted or {}).items():
            logger = logging.getLogger(name)
            restore.callback(logger.setLevel, logger.level)
            restore.callback(setattr, logger, "propagate", logger.propagate)
            logger.setLevel(level)
            logger.propagate = propagates
            if is_handled:
                restore.callback(setattr, logger, "handlers", logger.handlers)
                logger.handlers = [_Forwarder(name, send)]
        yield


def handle(name: str, record: logging.LogRecord) -> None:
    """Give a worker's record to one logger's handlers. The worker has done the propagating."""
    if record.levelno > logging.root.manager.disable:
        for handler in logging.getLogger(name).handlers:
            if record.levelno >= handler.level:
                handler.handle(record)


class _Forwarder(QueueHandler):
    """Its base class turns a record's arguments and traceback into text."""

    def __init__(self, logger: str, send: Send) -> None:
        super().__init__(None)  # type: ignore[arg-type]
        self._logger, self._send = logger, send

    def enqueue(self, record: logging.LogRecord) -> None:
        self._send(self._logger, record)
