"""What every request passes through: its id, the key check, problems, the log and the metrics."""

import asyncio
import contextlib
import hashlib
import hmac
import logging
import os
import re
import time
from collections.abc import Mapping

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from betahat.analyses.problems import PROBLEM_JSON, internal_error, problem_of
from betahat.api import logs
from betahat.api.metrics import Metrics
from betahat.api.settings import Settings
from betahat.core.problems import RefusalError

#: Pages load their own files and call their own service, and nothing else.
PAGE_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
#: A reply may hold a caller's text, so it runs no script and loads nothing.
REPLY_POLICY = (
    b"default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
#: nginx's status for a caller that hung up. It shows only in the log and the metrics.
HUNG_UP = 499

_KEYED_PATHS = ("/v1/", "/metrics")
_PROBES = ("/healthz", "/readyz")
_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_LINGER_SECONDS = 10
_LEVELS = {503: logging.WARNING, 504: logging.WARNING}
_PROBLEM_HEADERS = {"busy": {"Retry-After": "1"}, "unauthorized": {"WWW-Authenticate": "Bearer"}}


class Exchange:
    """One request and its reply. Handlers find it at `scope["exchange"]`."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._policy = REPLY_POLICY if scope["method"] == "POST" else PAGE_POLICY
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        offered = self.headers.get(b"x-request-id", b"")
        self.id = offered.decode() if _REQUEST_ID.fullmatch(offered) else os.urandom(16).hex()
        self.status = HUNG_UP
        self.replying = False
        self.received_bytes = 0
        self._received_all = False
        #: What handlers add to the request's line in the log.
        self.notes: dict[str, object] = {}

    def header(self, name: bytes) -> str:
        """A request header, by its lower-case name; empty if absent."""
        return self.headers.get(name, b"").decode("latin-1")

    def problem(self, refusal: RefusalError, headers: Mapping[str, str] | None = None) -> Response:
        """The reply to a refused request."""
        problem = problem_of(refusal)
        self.notes["code"] = problem.code
        headers = headers or _PROBLEM_HEADERS.get(problem.code)
        return Response(problem.model_dump_json(), problem.status, headers, PROBLEM_JSON)

    async def receive(self) -> Message:
        """The ASGI `receive`."""
        message = await self._receive()
        self.received_bytes += len(message.get("body", b""))
        self._received_all = not message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        """The ASGI `send`."""
        if message["type"] == "http.response.start":
            self.status, self.replying = message["status"], True
            message["headers"] = [
                *message["headers"],
                (b"x-request-id", self.id.encode()),
                (b"x-content-type-options", b"nosniff"),
                (b"content-security-policy", self._policy),
            ]
        elif self.status >= 400 and not self._received_all:
            # Closing on a caller who is still sending would reset the connection, and they would
            # see that and not the refusal. So send it, and end the reply once they have finished.
            await self._send({**message, "more_body": True})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while not self._received_all:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)


class Gateway:
    """Plain ASGI middleware, which costs microseconds."""

    def __init__(
        self, app: ASGIApp, settings: Settings, metrics: Metrics, routes: frozenset[str]
    ) -> None:
        self._app, self._metrics, self._routes = app, metrics, routes
        self._keys = [_digest(key.get_secret_value().encode()) for key in settings.api_keys or ()]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()
        exchange = scope["exchange"] = Exchange(scope, receive, send)
        # A path that is no route is the caller's text, which belongs in no log or label.
        route = scope["path"] if scope["path"] in self._routes else "other"
        try:
            if self._keys and scope["path"].startswith(_KEYED_PATHS):
                self._check_key(exchange)
            await self._app(scope, exchange.receive, exchange.send)
        except ClientDisconnect:
            exchange.status = HUNG_UP
        except RefusalError as refusal:
            await exchange.problem(refusal)(scope, exchange.receive, exchange.send)
        except Exception as error:
            exchange.notes["fault"] = logs.trace_of(error)
            if not exchange.replying:
                await exchange.problem(internal_error())(scope, exchange.receive, exchange.send)
        self._record(exchange, scope["method"], route, time.perf_counter() - began)

    def _check_key(self, exchange: Exchange) -> None:
        scheme, _, key = exchange.headers.get(b"authorization", b"").partition(b" ")
        offered = _digest(key.strip())
        matches = [hmac.compare_digest(offered, known) for known in self._keys]
        if scheme.lower() != b"bearer" or not any(matches):
            detail = "Send one of this service's keys in the header 'Authorization: Bearer KEY'."
            raise RefusalError("unauthorized", detail)

    def _record(self, exchange: Exchange, method: str, route: str, seconds: float) -> None:
        status, code = exchange.status, str(exchange.notes.get("code", ""))
        self._metrics.count(route, status, code, seconds)
        if status == 200 and route in _PROBES:
            return
        logs.write(
            logging.ERROR if code == "internal_error" else _LEVELS.get(status, logging.INFO),
            "request",
            request_id=exchange.id,
            method=method,
            route=route,
            status=status,
            seconds=round(seconds, 6),
            request_bytes=exchange.received_bytes,
            **exchange.notes,
        )


def _digest(key: bytes) -> bytes:
    """Digests are all one length, so comparing them does not show a key's length either."""
    return hashlib.sha256(key).digest()
