"""One JSON object a line, on standard output, with none of a caller's data."""

import logging
import sys
import traceback
from datetime import UTC, datetime

import msgspec

log = logging.getLogger("betahat")


def trace_of(error: BaseException) -> list[str]:
    """Where an exception arose, and its type. Its message is left out, as it may quote data."""
    places = [
        f"{frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    return [*places[-20:], type(error).__name__]


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            entry["fault"] = trace_of(record.exc_info[1])
        return msgspec.json.encode(entry).decode()


def start_logging(level: str) -> None:
    """Send the logs of the service, uvicorn and asyncio to standard output."""
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=level.upper(), handlers=[handler], force=True)
    logging.captureWarnings(True)
