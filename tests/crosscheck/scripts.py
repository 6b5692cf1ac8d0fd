"""Runs replies' scripts in R."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

RUNNER = Path(__file__).with_name("run.R")

PACKAGES = "BayesFactor boot brglm2 car e1071 emmeans jsonlite lmtest lubridate MASS mvtnorm pROC"
PACKAGES += " sandwich tseries"


@cache
def lacking():
    """What has to be installed before the scripts can run, if anything."""
    if not shutil.which("Rscript"):
        return ["R"]
    listing = ["Rscript", "-e", "cat(list.files(.libPaths()))"]
    installed = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.split()
    return [name for name in PACKAGES.split() if name not in installed]


def run_scripts(jobs, processes=1):
    """For each `(code, data)`, `{"printed": [{"call", "value"}]}` or `{"error"}`."""
    results = [None] * len(jobs)
    with ThreadPoolExecutor(processes) as pool:
        shares = pool.map(_run, (jobs[start::processes] for start in range(processes)))
        for start, share in enumerate(shares):
            results[start::processes] = share
    return results


def _run(jobs):
    with TemporaryDirectory() as folder:
        sent, received = Path(folder, "jobs"), Path(folder, "results")
        lines = (json.dumps({"code": code, "data": data}) + "\n" for code, data in jobs)
        sent.write_text("".join(lines))
        settings = {**os.environ, "LC_ALL": "C.UTF-8", "TZ": "UTC", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run(["Rscript", RUNNER, sent, received], check=True, env=settings)
        return [json.loads(line) for line in received.read_text().split("\n") if line]
