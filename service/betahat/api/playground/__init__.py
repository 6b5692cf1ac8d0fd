"""The playground: static files that call the API as any other client would."""

import asyncio
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from betahat.api.compression import accepts_gzip, compressed

_STATIC = Path(__file__).with_name("static")
_BUNDLER = "import sys, vl_convert as v; sys.stdout.buffer.write(v.javascript_bundle().encode())"


def add_playground(site: FastAPI) -> None:
    bundling = asyncio.Lock()
    tag = f'W/"{version("vl-convert-python")}"'

    async def page(request: Request) -> Response:
        return FileResponse(_STATIC / "index.html")

    async def vega(request: Request) -> Response:
        headers = {"ETag": tag, "Cache-Control": "no-cache", "Vary": "Accept-Encoding"}
        if request.headers.get("if-none-match") == tag:
            return Response(None, 304, headers)
        async with bundling:
            body, gzipped = await asyncio.to_thread(_vega_bundle)
        if accepts_gzip(request.headers.get("accept-encoding", "")):
            body, headers["Content-Encoding"] = gzipped, "gzip"
        return Response(body, 200, headers, "text/javascript")

    site.add_route("/", page)
    site.add_route("/static/vega.js", vega)
    site.mount("/static/playground", StaticFiles(directory=_STATIC))


@cache
def _vega_bundle() -> tuple[bytes, bytes]:
    """Vega as vl-convert ships it, plain and gzipped.

    Bundling holds the interpreter's lock for seconds, so it runs in a process of its own.
    """
    command = [sys.executable, "-P", "-c", _BUNDLER]
    script = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    return script, compressed(script)
