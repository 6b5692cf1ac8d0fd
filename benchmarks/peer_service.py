"""Serves the Python peers as their users would: FastAPI, with the data in a pandas frame."""

import importlib
import json
import warnings

import numpy as np
import pandas as pd
from fastapi import FastAPI, Request, Response

app = FastAPI()
warnings.simplefilter("ignore")


@app.get("/readyz")
def ready():
    return {}


@app.post("/{module}/{function}")
async def run(module: str, function: str, request: Request):
    if request.headers["content-type"].startswith("multipart/"):
        async with request.form() as form:
            spec, upload = json.loads(form["spec"]), form["data"]
            read = pd.read_csv if upload.filename.endswith(".csv") else pd.read_parquet
            frame = read(upload.file)
    else:
        spec = await request.json()
        frame = pd.DataFrame(spec.pop("data")) if "data" in spec else None
    peer = getattr(importlib.import_module(f"benchmarks.peers.{module}"), function)
    return Response(json.dumps(peer(spec, frame), default=_plain), media_type="application/json")


def _plain(value):
    if isinstance(value, pd.DataFrame):
        return value.to_dict("records")
    return np.asarray(value).tolist()
