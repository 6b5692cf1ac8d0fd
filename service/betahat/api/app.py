"""The front process: it routes bytes to workers."""

import asyncio
import traceback
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from fastapi import FastAPI, Request, Response

from betahat.analyses.problems import problem_of
from betahat.core.problems import RefusalError
from betahat_schemas.operations import OPERATIONS


def _respond(path: str, body: bytes, content_type: str) -> tuple[bytes, int, None, str]:
    from betahat.analyses.requests import answer

    try:
        reply = answer(path, body, content_type)
        return reply.body, 200, None, reply.media_type
    except RefusalError as refusal:
        problem = problem_of(refusal)
    except Exception:
        traceback.print_exc()
        problem = problem_of(RefusalError("internal_error", "The analysis failed."))
    return problem.model_dump_json().encode(), problem.status, None, "application/problem+json"


def create_app(workers: int) -> FastAPI:
    """The service."""
    app = FastAPI()
    pool = ProcessPoolExecutor(workers, get_context("spawn"))

    async def operate(request: Request) -> Response:
        path = request.url.path.removeprefix("/v1/")
        content_type = request.headers.get("content-type", "application/json")
        job = pool.submit(_respond, path, await request.body(), content_type)
        return Response(*await asyncio.wrap_future(job))

    for path in OPERATIONS:
        app.add_api_route(f"/v1/{path}", operate, methods=["POST"])
    for path in ("/healthz", "/readyz"):
        app.add_api_route(path, lambda: {"status": "ok"})
    app.router.on_shutdown.append(pool.shutdown)
    return app
