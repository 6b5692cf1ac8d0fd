"""Runs the service: workers first, then uvicorn, until a signal drains it."""

import gc
import logging
import signal
import sys

import uvicorn
import uvloop

from betahat.api import logs, processes
from betahat.api.settings import Settings

#: Longer than proxies keep an idle connection, so that it is they who close it.
_KEEP_ALIVE_SECONDS = 75


def serve(settings: Settings, engine: str = "betahat.api.engine") -> None:
    """Serve until SIGTERM or SIGINT. `engine` is the module whose `answer` the workers call."""
    logs.start_logging(settings.log_level)
    processes.preload(engine)
    # uvicorn drains on a signal and then raises it again, which is to be a clean exit.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))
    if not settings.api_keys and settings.host not in ("127.0.0.1", "::1", "localhost"):
        logs.write(logging.WARNING, "Listening beyond loopback without BETAHAT_API_KEYS")
    uvloop.run(_serve(settings, engine))


async def _serve(settings: Settings, engine: str) -> None:
    # Imported here so that they load while the engine does, on another core.
    from betahat.api.app import create_app
    from betahat.api.lanes import Pool

    pool = Pool(settings, engine)
    config = uvicorn.Config(
        create_app(settings, pool, is_draining=lambda: server.should_exit),
        host=settings.host,
        port=settings.port,
        http="httptools",
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_lame_duck=settings.lame_duck_seconds,
        timeout_graceful_shutdown=round(settings.max_queue_seconds + settings.deadline_seconds) + 5,
    )
    server: uvicorn.Server = uvicorn.Server(config)
    async with pool.running():
        gc.freeze()  # a full collection over the schemas would pause every request
        await server.serve()
