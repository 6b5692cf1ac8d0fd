"""The front process's routes, and the layers round them."""

import json
from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp

from betahat import __version__
from betahat.analyses.problems import internal_error
from betahat.api.compression import accepts_gzip, compressed
from betahat.api.gateway import Exchange, Gateway
from betahat.api.lanes import Pool
from betahat.api.metrics import Metrics
from betahat.api.openapi import document
from betahat.api.operations import ROUTES, Operations
from betahat.api.playground import add_playground
from betahat.api.settings import Limits, Settings
from betahat.api.spool import Spool
from betahat.api.status import Health, StatedLimits
from betahat.core.problems import RefusalError, quoted, suggestion

_DOCS = Path(__file__).with_name("docs")
_JSON = "application/json"


def create_app(settings: Settings, pool: Pool, is_draining: Callable[[], bool]) -> ASGIApp:
    """The service, over a pool that the caller keeps running."""
    spool = Spool(settings.max_queue_bytes)
    metrics = Metrics(pool, spool)
    site = FastAPI(openapi_url=None, redirect_slashes=False)
    _add_status(site, settings, metrics, lambda: bool(pool.quick.workers) and not is_draining())
    _add_pages(site)
    routes = frozenset([*ROUTES, *(r.path for r in site.routes if isinstance(r, Route))])
    _add_problems(site, routes)
    app: ASGIApp = Gateway(Operations(site, settings, pool, spool), settings, metrics, routes)
    if settings.cors_origins:
        # Outermost, so that a browser can read problems too, and a preflight needs no key.
        app = CORSMiddleware(
            app,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Encoding", "X-Request-ID"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return app


def _add_status(
    site: FastAPI, limits: Limits, metrics: Metrics, is_ready: Callable[[], bool]
) -> None:
    healthy = Health(version=__version__, warnings=[], status="ok").model_dump_json()
    values = limits.model_dump(include=set(Limits.model_fields))
    stated = StatedLimits(version=__version__, warnings=[], **values).model_dump_json()

    async def health(request: Request) -> Response:
        return Response(healthy, media_type=_JSON)

    async def readiness(request: Request) -> Response:
        if is_ready():
            return await health(request)
        detail = "This replica is shutting down, or has no workers. Try again in a moment."
        return _exchange(request).problem(RefusalError("busy", detail))

    async def stated_limits(request: Request) -> Response:
        return Response(stated, media_type=_JSON)

    async def scrape(request: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    site.add_route("/healthz", health)
    site.add_route("/readyz", readiness)
    site.add_route("/v1/limits", stated_limits)
    site.add_route("/metrics", scrape)


def _add_pages(site: FastAPI) -> None:
    """The pages for people. They are served under `gateway.PAGE_POLICY`."""
    plain = json.dumps(document(), separators=(",", ":")).encode()
    gzipped = compressed(plain)

    async def openapi(request: Request) -> Response:
        headers = {"Vary": "Accept-Encoding"}
        if accepts_gzip(request.headers.get("accept-encoding", "")):
            return Response(gzipped, 200, {**headers, "Content-Encoding": "gzip"}, _JSON)
        return Response(plain, 200, headers, _JSON)

    async def docs(request: Request) -> Response:
        return FileResponse(_DOCS / "index.html")

    site.add_route("/openapi.json", openapi)
    site.add_route("/docs", docs)
    add_playground(site)
    site.mount("/static/docs", StaticFiles(directory=_DOCS))
    site.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))


def _add_problems(site: FastAPI, routes: frozenset[str]) -> None:
    async def unrouted(request: Request, error: Exception) -> Response:
        path, exchange = request.scope["path"], _exchange(request)
        if path in routes:
            allowed = "POST" if path in ROUTES else "GET, HEAD"
            detail = f"{quoted(path)} takes {allowed}, not {request.method}."
            return exchange.problem(RefusalError("method_not_allowed", detail), {"Allow": allowed})
        detail = f"There is nothing at {quoted(path)}. {suggestion(path, sorted(routes))}"
        return exchange.problem(RefusalError("not_found", f"{detail} /docs lists every path."))

    async def failed(request: Request, error: Exception) -> Response:
        return _exchange(request).problem(internal_error())

    site.add_exception_handler(HTTPException, unrouted)
    site.add_exception_handler(Exception, failed)


def _exchange(request: Request) -> Exchange:
    exchange: Exchange = request.scope["exchange"]
    return exchange
