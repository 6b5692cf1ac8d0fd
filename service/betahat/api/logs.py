"""One JSON object a line, on standard output, with none of a caller's data."""

import contextlib
import logging
import os
import traceback
from datetime import UTC, datetime

import msgspec

_STANDARD_OUTPUT = 1
_root = logging.getLogger()


def trace_of(error: BaseException) -> list[str]:
    """Where an exception arose, and its type. Its message is left out, as it may quote data."""
    places = [
        f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return [*places[-20:], type(error).__name__]


def write(level: int, message: str, **fields: object) -> None:
    """Log one entry. It goes past `logging`, which would cost a small request a tenth more."""
    if _root.isEnabledFor(level):
        entry = {"time": datetime.now(UTC), "level": logging.getLevelName(level).lower()}
        line = msgspec.json.encode({**entry, "message": message, **fields}) + b"\n"
        with contextlib.suppress(OSError):  # the service outlives whatever was reading its log
            os.write(_STANDARD_OUTPUT, line)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        fields = {"fault": trace_of(error)} if error else {}
        write(record.levelno, record.getMessage(), **fields)


class Faults(logging.Handler):
    """Keeps the trace of an error that a worker's job survived, as a batch does an item's."""

    trace: list[str] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            self.trace = trace_of(record.exc_info[1])


def start_logging(level: str) -> None:
    """Set the level, and give the logs of uvicorn and asyncio the same form."""
    logging.basicConfig(level=level.upper(), handlers=[_Handler()], force=True)
    logging.captureWarnings(True)
