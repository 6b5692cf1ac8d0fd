"""An engine that does what each request says, so that tests of the server need no timing.

Run as a script, it serves itself in place of the analyses.
"""

import json
import logging
import os
import time
from pathlib import Path
from types import SimpleNamespace

from betahat.core import budget
from betahat.core.problems import RefusalError


def answer(path, body, content_type):
    script = json.loads(body[:])
    budget.claim(seconds=script.get("claim", 0), memory=script.get("claim_memory", 0))
    if "gate" in script:
        # Say who holds the job, and hold it until the test opens the gate.
        gate = Path(script["gate"])
        (gate / f"{os.getpid()}.pid").touch()
        while not (gate / "open").exists():
            time.sleep(0.01)
    until = time.process_time() + script.get("spin", 0)
    while time.process_time() < until:
        pass
    bytearray(script.get("allocate", 0))
    if "crash" in script:
        os.abort()
    if "fail" in script:
        print(script["fail"], flush=True)
        raise ValueError(script["fail"])
    if "survive" in script:
        logging.getLogger("betahat.batch").error("failed", exc_info=KeyError(script["survive"]))
    if "refuse" in script:
        raise RefusalError("invalid_value", script["refuse"])
    reply = {
        "pid": os.getpid(),
        "niceness": os.nice(0) - os.getpriority(os.PRIO_PROCESS, os.getppid()),
        "echo": script.get("echo"),
        "filler": "x" * script.get("fill", 0),
        "content_type": content_type,
    }
    return SimpleNamespace(body=json.dumps(reply).encode(), media_type="application/json")


if __name__ == "__main__":
    from betahat.api.server import serve
    from betahat.api.settings import Settings

    serve(Settings(), engine="tests.api.scripted")
