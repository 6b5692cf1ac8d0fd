"""The POST operations. The front process only carries their bytes to a worker and back."""

import asyncio
import math
import os
from collections.abc import Awaitable
from typing import IO, TypeVar

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from betahat.api.channel import INLINE_BYTES, Job, Outcome, Payload, size_of
from betahat.api.compression import accepts_gzip, too_large
from betahat.api.gateway import Exchange
from betahat.api.lanes import Pool
from betahat.api.settings import Limits
from betahat.api.spool import Share, Spool
from betahat.core.problems import RefusalError, quoted
from betahat_schemas.operations import OPERATIONS

T = TypeVar("T")

ROUTES = {f"/v1/{path}": path for path in OPERATIONS}

#: `curl -d` and urllib label whatever they send as a form, so that is taken for JSON.
_JSON_TYPES = ("application/json", "application/x-www-form-urlencoded", "")
_LONGEST_CONTENT_TYPE = 1000
#: Over loopback a bulk reply is sent far faster than it is compressed.
_LOOPBACK_GZIP_BYTES = 2**20
_CHUNK_BYTES = 256 * 1024
#: Most requests are answered sooner than this, and so never pay for a task that watches them.
_UNWATCHED_SECONDS = 0.05


class Operations:
    """Answers the operations by one look-up, and leaves all other requests to `app`."""

    def __init__(self, app: ASGIApp, limits: Limits, pool: Pool, spool: Spool) -> None:
        self._app, self._limits, self._pool, self._spool = app, limits, pool, spool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] != "POST" or scope["path"] not in ROUTES:
            await self._app(scope, receive, send)
            return
        exchange: Exchange = scope["exchange"]
        job = Job(
            ROUTES[scope["path"]],
            _content_type(exchange),
            _is_gzipped(exchange),
            _gzip_up_to(exchange, scope),
        )
        with Share(self._spool) as share:
            body = await self._read(exchange, share)
            lane, outcome, reply = await _while_connected(exchange, self._pool.run(job, body))
            share.keep(reply)
            notes = {"lane": lane.name, "code": outcome.code, "fault": outcome.fault}
            exchange.notes.update((name, note) for name, note in notes.items() if note)
            await self._reply(exchange, outcome, reply)

    async def _read(self, exchange: Exchange, share: Share) -> Payload:
        most, seconds = self._limits.max_body_bytes, self._limits.max_transfer_seconds
        declared = int(exchange.header(b"content-length") or 0)
        if declared > most:
            raise too_large("The body", most)
        if declared > INLINE_BYTES:
            share.expect(declared)
        try:
            async with asyncio.timeout(seconds):
                while (message := await exchange.receive())["type"] == "http.request":
                    if exchange.received_bytes > most:
                        raise too_large("The body", most)
                    share.append(message["body"])
                    if not message["more_body"]:
                        return share.body()
        except TimeoutError:
            detail = f"The body took longer than the limit max_transfer_seconds, {seconds:g} s."
            raise RefusalError("timeout", f"{detail} Compress it, or send less.") from None
        except OSError:
            detail = "The service has no room for a body this large now. Try again in a moment."
            raise RefusalError("busy", detail) from None
        raise ClientDisconnect

    async def _reply(self, exchange: Exchange, outcome: Outcome, reply: Payload) -> None:
        headers = [
            (b"content-type", outcome.media_type.encode()),
            (b"content-length", b"%d" % size_of(reply)),
            (b"vary", b"accept-encoding"),
        ]
        if outcome.gzipped:
            headers.append((b"content-encoding", b"gzip"))
        await exchange.send(
            {"type": "http.response.start", "status": outcome.status, "headers": headers}
        )
        if isinstance(reply, bytes):
            await exchange.send({"type": "http.response.body", "body": reply})
            return
        try:
            async with asyncio.timeout(self._limits.max_transfer_seconds):
                await _stream(reply, exchange.send)
        except TimeoutError:
            raise ClientDisconnect from None


async def _stream(file: IO[bytes], send: Send) -> None:
    size = size_of(file)
    for offset in range(0, size, _CHUNK_BYTES):
        chunk, more = os.pread(file.fileno(), _CHUNK_BYTES, offset), offset + _CHUNK_BYTES < size
        await send({"type": "http.response.body", "body": chunk, "more_body": more})
        await asyncio.sleep(0)  # a fast reader never makes `send` wait, and others need their turn


async def _while_connected(exchange: Exchange, work: Awaitable[T]) -> T:
    """Await `work`, and cancel it if the caller hangs up."""
    loop, watchers = asyncio.get_running_loop(), []

    async def watch() -> None:
        while (await exchange.receive())["type"] != "http.disconnect":
            pass
        hang_up.reschedule(0)

    timer = loop.call_later(_UNWATCHED_SECONDS, lambda: watchers.append(loop.create_task(watch())))
    try:
        async with asyncio.timeout(None) as hang_up:
            return await work
    except TimeoutError:
        raise ClientDisconnect from None
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()


def _content_type(exchange: Exchange) -> str:
    header = exchange.header(b"content-type")
    media_type = header.partition(";")[0].strip().lower()
    if media_type in _JSON_TYPES:
        return "application/json"
    if media_type == "multipart/form-data" and len(header) <= _LONGEST_CONTENT_TYPE:
        return header
    raise RefusalError(
        "unsupported_media_type",
        f"The Content-Type {quoted(header)} is not supported. Send application/json, or a file as "
        "multipart/form-data with the parts 'data' and 'spec'.",
    )


def _is_gzipped(exchange: Exchange) -> bool:
    encoding = exchange.header(b"content-encoding").lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        detail = f"The Content-Encoding {quoted(encoding)} is not supported. Use gzip, or none."
        raise RefusalError("unsupported_media_type", detail)
    return encoding.endswith("gzip")


def _gzip_up_to(exchange: Exchange, scope: Scope) -> float:
    if not accepts_gzip(exchange.header(b"accept-encoding")):
        return 0
    host, _ = scope["client"] or ("", 0)
    is_local = host in ("127.0.0.1", "::1") and b"x-forwarded-for" not in exchange.headers
    return _LOOPBACK_GZIP_BYTES if is_local else math.inf
