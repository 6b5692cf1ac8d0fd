"""The analyses, loaded and warmed once in the process that workers are forked from.

Importing this module takes seconds, and after it a new worker is ready in milliseconds. Threads do
not survive a fork, so libraries that start them (polars, vl-convert) load later, in the workers.
"""

import contextlib
import gc
import json
from importlib import import_module

from pydantic import BaseModel

from betahat.analyses.requests import answer
from betahat_schemas.analyses import ANALYSES
from betahat_schemas.operations import OPERATIONS

__all__ = ["answer"]


def _warm() -> None:
    for on_demand in ("betahat.present.explain", "betahat.present.report", "scipy.optimize"):
        import_module(on_demand)
    for spec in OPERATIONS.values():
        for model in (spec, spec.reply_type()):
            if issubclass(model, BaseModel):
                model.model_rebuild()
    for path, spec in ANALYSES.items():
        # An analysis that is broken should fail its own requests, and not keep the service down.
        with contextlib.suppress(Exception):
            answer(path, json.dumps(spec.example).encode())
    # Once glibc has freed a block of this size, it keeps smaller ones for reuse. Otherwise every
    # batch of a bootstrap would take its temporaries from the kernel, page by page.
    bytes(7 * 2**20)
    # Collections would otherwise write to every object, and so copy pages that workers can share.
    gc.collect()
    gc.freeze()


_warm()
