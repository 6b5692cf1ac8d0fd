"""How a file that cannot be read is refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from betahat.core import budget
from betahat.core.problems import RefusalError, quoted


def unreadable(detail: str, pointer: str = "/data") -> RefusalError:
    return RefusalError("unreadable_file", detail, pointer)


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Around a library's reader, which meets a damaged file with any kind of exception."""
    try:
        yield
    except (RefusalError, budget.LongJobError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        cause = quoted(str(error).partition("\n")[0])
        raise unreadable(f"The {kind} file is damaged or cut short: {cause}.") from None


def require_unpacked(size: float) -> None:
    """The limit on a request's size holds for a file after decompression too."""
    budget.require("max_body_bytes", size, "bytes once its file is decompressed", "/data")
