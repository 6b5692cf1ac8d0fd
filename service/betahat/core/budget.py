"""What one request may cost. Analyses state their size here before they compute."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf

from betahat.core.problems import RefusalError


@dataclass(frozen=True)
class Limits:
    """The stated limits. Each is a setting of the service."""

    max_body_bytes: int = 256 * 2**20
    max_cells: int = 50_000_000
    max_design_columns: int = 1_000
    max_formula_length: int = 20_000
    max_formula_depth: int = 30
    max_replicates: int = 100_000
    max_batch_items: int = 10_000
    max_grid_size: int = 100_000
    max_work_seconds: float = 120.0
    max_memory_bytes: int = 4 * 2**30


class LongJobError(Exception):
    """The job would take longer than this worker is meant to be busy."""


@dataclass
class _Account:
    limits: Limits
    patience: float
    seconds: float = 0.0


_DEFAULTS = Limits()
_account: ContextVar[_Account] = ContextVar("account")


@contextmanager
def account(limits: Limits, patience: float = inf) -> Iterator[None]:
    """Run one request under `limits`; claims past `patience` seconds raise `LongJobError`."""
    token = _account.set(_Account(limits, patience))
    try:
        yield
    finally:
        _account.reset(token)


def _current() -> _Account:
    return _account.get(None) or _Account(_DEFAULTS, inf)


def limits() -> Limits:
    """The limits in force."""
    return current.limits if (current := _account.get(None)) else _DEFAULTS


def require(limit: str, amount: float, what: str, pointer: str | None = None) -> None:
    """Refuse the request if `amount` of `what` (a plural noun) is past the named limit."""
    if not amount <= (most := getattr(limits(), limit)):  # NaN, from an overflow, is past it too
        raise RefusalError(
            "too_much_work",
            f"The request needs {_figure(amount)} {what}, and the limit {limit} is "
            f"{_figure(most)}. Ask for less, or have the limit raised.",
            pointer,
        )


def _figure(amount: float) -> str:
    if not amount < 1e15:
        return "over 10^15"
    return f"{amount:,.0f}" if amount >= 1000 else f"{amount:.3g}"


def claim(*, seconds: float, memory: float = 0, pointer: str | None = None) -> None:
    """Announce a step's estimated time on one core, and its bytes. Times add up over a request."""
    current = _current()
    require("max_memory_bytes", memory, "bytes of memory, by estimate", pointer)
    require("max_work_seconds", current.seconds + seconds, "seconds of work, by estimate", pointer)
    current.seconds += seconds
    if current.seconds > current.patience:
        raise LongJobError
