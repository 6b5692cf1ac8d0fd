"""Prints a Markdown table of times and ratios. It fails only on an error or a disagreement."""

import argparse
import importlib
import json
import pkgutil
import shutil
import subprocess
import sys
from functools import partial

import numpy as np

from benchmarks import jobs
from benchmarks.interfaces import as_program, decoded, over_http, post
from benchmarks.job import Ours, Python, Script
from benchmarks.measure import caller, peak_memory, peer_server, timed_in, timed_in_r
from benchmarks.sweep import SIZES, sweep
from benchmarks.table import against, duration, heading, ratio, row
from betahat_schemas.operations import OPERATIONS
from tests.servers import serving


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the jobs whose area or name has one of these")
    parser.add_argument("--all", action="store_true", help="run the slow jobs too")
    options = parser.parse_args()

    def is_wanted(name):
        return any(word in name for word in options.words or [""])

    disagreements = 0
    with serving(deadline_seconds=600) as ours, peer_server() as theirs:
        for area in (module.name for module in pkgutil.iter_modules(jobs.__path__)):
            chosen = [
                job
                for job in importlib.import_module(f"{jobs.__name__}.{area}").JOBS
                if is_wanted(f"{area} {job.name}") and (options.all or not job.slow)
            ]
            if chosen:
                title = area.capitalize().replace("_", "-")
                heading(title, "job", "betahat", "peer", "its time", "ratio", "goal")
            for job in chosen:
                try:
                    disagreements += run(job, ours, theirs)
                except (RuntimeError, subprocess.CalledProcessError) as error:
                    row(job.name, "**failed**", "", "", "", "")
                    print(f"{job.name}: {error}", file=sys.stderr)
                    disagreements += 1
        if paths := [path for path in OPERATIONS if is_wanted(f"sweep {path}")]:
            disagreements += sweep(ours, theirs, paths, SIZES if options.all else SIZES[:2])
    sys.exit(f"{disagreements} job(s) failed or disagree" if disagreements else 0)


def run(job, ours, theirs):
    """Print the job's rows, and count the peers that disagree."""
    request = job.request(partial(post, ours))
    seconds, reply = timed_in(job.through(ours, request))
    answer = job.answer(decoded(reply)) if job.answer else []
    lead, disagreements = [job.name, duration(seconds)], 0
    for peer in job.peers:
        if isinstance(peer, Ours):
            taken, result = timed_in(over_http(ours, peer.request(partial(post, ours))))[0], {}
        elif isinstance(peer, Python | Script):
            is_served = isinstance(peer, Python)
            taken, content = timed_in(
                caller(theirs, peer.route, request)
                if is_served
                else as_program(request, peer.command)
            )
            result = json.loads(content)
        elif shutil.which("Rscript"):
            taken, result = timed_in_r(peer, request)
        else:
            row(*lead, peer.label, "R is not installed", "", "")
            continue
        verdict = against(taken / seconds, peer.goal)
        if result.get("answer") and not agree(answer, result["answer"], job):
            verdict, disagreements = "**the answers disagree**", disagreements + 1
        row(*lead, peer.label, duration(taken), ratio(taken / seconds), verdict)
        lead = ["", ""]
    if not job.peers:
        row(*lead, "", "", "", "")
    if job.memory:
        memory_row(job, request)
    return disagreements


def memory_row(job, request):
    """On fresh servers, so that no earlier job's memory counts."""
    with serving() as server, over_http(server, request) as call:
        ours = peak_memory(server, call)
    if not (peer := next((peer for peer in job.peers if isinstance(peer, Python)), None)):
        return row("its peak memory", memory(*ours), "", "", "", "")
    with peer_server() as server, caller(server, peer.route, request) as call:
        theirs = peak_memory(server, call)
    cells, share = (memory(*ours), peer.label, memory(*theirs)), theirs[1] / ours[1]
    return row("its peak memory", *cells, ratio(share), against(share, job.memory_goal))


def memory(idle, peak):
    return f"{peak:,.0f} MiB ({idle:,.0f} idle)"


def agree(ours, theirs, job):
    ours, theirs = np.array(ours, dtype=float).ravel(), np.array(theirs, dtype=float).ravel()
    if ours.shape == theirs.shape and np.allclose(ours, theirs, job.rtol, job.atol, equal_nan=True):
        return True
    print(f"{job.name}: {ours[:12]} against {theirs[:12]}", file=sys.stderr)
    return False


main()
