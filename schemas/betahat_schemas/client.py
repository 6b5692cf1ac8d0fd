"""A typed client. One method serves every endpoint, because a spec knows its path and reply."""

import asyncio
import random
import time
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import httpx

from betahat_schemas.base import Spec
from betahat_schemas.payload import Table, body_of
from betahat_schemas.problems import Problem

R = TypeVar("R")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class ProblemError(Exception):
    """The service refused a request, or failed on it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        self.code = problem.code

    def __str__(self) -> str:
        return f"{self.code}: {self.problem.detail}"


class _Caller(Generic[Http]):
    """All that the two clients do, except wait."""

    _connect: ClassVar[Any]

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        retries: int = 3,
        timeout: float = 120.0,
        **options: Any,
    ) -> None:
        """`retries` is how often to try again after `busy`. Other options go to httpx."""
        self._http: Http = self._connect(base_url=url, timeout=timeout, **options)
        self._retries = retries
        if api_key is not None:
            self._http.headers["authorization"] = f"Bearer {api_key}"

    def _request(self, spec: Spec[Any], data: Table | None) -> httpx.Request:
        return self._http.build_request("POST", f"v1/{spec.path}", **body_of(spec, data))

    def _delay(self, response: httpx.Response, attempt: int) -> float | None:
        """The seconds to wait before trying again, or None if this response is the last."""
        if response.status_code != httpx.codes.SERVICE_UNAVAILABLE or attempt >= self._retries:
            return None
        asked = response.headers.get("retry-after", "")
        # The jitter keeps callers that were turned away together from returning together.
        return min(float(asked if asked.isdigit() else 2**attempt), 60) * random.uniform(1, 1.5)


def _reply(spec: Spec[R], response: httpx.Response) -> R:
    if response.headers.get("content-type", "").startswith("application/problem+json"):
        raise ProblemError(Problem.model_validate_json(response.content))
    response.raise_for_status()
    kind = spec.reply_type()
    return cast(R, response.text if kind is str else kind.model_validate_json(response.content))


class Client(_Caller[httpx.Client]):
    """Calls a betahat service: `Client().run(TTest(outcome="y"), {"y": [1, 2, 6]})`."""

    _connect = httpx.Client

    def run(self, spec: Spec[R], data: Table | None = None) -> R:
        """The reply to a request, or `ProblemError`."""
        request, attempt = self._request(spec, data), 0
        while (delay := self._delay(response := self._http.send(request), attempt)) is not None:
            time.sleep(delay)
            attempt += 1
        return _reply(spec, response)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncClient(_Caller[httpx.AsyncClient]):
    """`Client` for asyncio."""

    _connect = httpx.AsyncClient

    async def run(self, spec: Spec[R], data: Table | None = None) -> R:
        """The reply to a request, or `ProblemError`. Data is read and encoded in a thread."""
        request, attempt = await asyncio.to_thread(self._request, spec, data), 0
        while (
            delay := self._delay(response := await self._http.send(request), attempt)
        ) is not None:
            await asyncio.sleep(delay)
            attempt += 1
        return _reply(spec, response)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.aclose()
