"""Prints a Markdown table of times and ratios. It fails only on an error or a disagreement."""

import argparse
import importlib
import json
import pkgutil
import shutil
import subprocess
import sys

import numpy as np

from benchmarks import jobs
from benchmarks.job import Ours, Python, R, Script
from benchmarks.measure import caller, peak_memory, peer_server, timed, timed_in_r
from tests.servers import serving


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("words", nargs="*", help="run the jobs whose area or name has one of these")
    parser.add_argument("--all", action="store_true", help="run the slow jobs too")
    options = parser.parse_args()
    disagreements = 0
    with serving(deadline_seconds=600) as ours, peer_server() as theirs:
        for area in (module.name for module in pkgutil.iter_modules(jobs.__path__)):
            chosen = [
                job
                for job in importlib.import_module(f"{jobs.__name__}.{area}").JOBS
                if any(word in f"{area} {job.name}" for word in options.words or [""])
                and (options.all or not job.slow)
            ]
            if chosen:
                print(f"\n### {area.capitalize().replace('_', '-')}\n")
                print("| job | betahat | peer | its time | ratio | goal |\n" + "|---" * 6 + "|")
            for job in chosen:
                try:
                    disagreements += run(job, ours, theirs)
                except (RuntimeError, subprocess.CalledProcessError) as error:
                    row(job.name, "**failed**", "", "", "", "")
                    print(f"{job.name}: {error}", file=sys.stderr)
                    disagreements += 1
    sys.exit(f"{disagreements} job(s) failed or disagree" if disagreements else 0)


def run(job, ours, theirs):
    """Print the job's rows, and count the peers that disagree."""

    def post(request):
        with caller(ours, f"/v1/{request.path}", request) as call:
            return json.loads(call())

    request = job.request(post)
    if job.through:
        seconds, reply = timed(job.through(request, ours.url))
    else:
        seconds, reply = over_http(ours, f"/v1/{request.path}", request)
    answer = (
        job.answer(json.loads(reply) if isinstance(reply, bytes) else reply) if job.answer else []
    )
    lead, disagreements = [job.name, duration(seconds)], 0
    for peer in job.peers:
        if isinstance(peer, Ours):
            other = peer.request(post)
            taken, result = over_http(ours, f"/v1/{other.path}", other)[0], {}
        elif isinstance(peer, Python):
            taken, content = over_http(theirs, route(peer), request)
            result = json.loads(content)
        elif isinstance(peer, Script):
            taken, result = timed(peer.prepare(request))
        elif isinstance(peer, R) and shutil.which("Rscript"):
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
    with serving() as server, caller(server, f"/v1/{request.path}", request) as call:
        ours = peak_memory(server, call)
    if not (peer := next((peer for peer in job.peers if isinstance(peer, Python)), None)):
        return row("its peak memory", memory(*ours), "", "", "", "")
    with peer_server() as server, caller(server, route(peer), request) as call:
        theirs = peak_memory(server, call)
    cells, share = (memory(*ours), peer.label, memory(*theirs)), theirs[1] / ours[1]
    return row("its peak memory", *cells, ratio(share), against(share, job.memory_goal))


def memory(idle, peak):
    return f"{peak:,.0f} MiB ({idle:,.0f} idle)"


def over_http(server, path, request):
    with caller(server, path, request) as call:
        return timed(call)


def route(peer):
    return f"/{peer.function.__module__.rpartition('.')[2]}/{peer.function.__name__}"


def agree(ours, theirs, job):
    ours, theirs = np.array(ours, dtype=float).ravel(), np.array(theirs, dtype=float).ravel()
    if ours.shape == theirs.shape and np.allclose(ours, theirs, job.rtol, job.atol, equal_nan=True):
        return True
    print(f"{job.name}: {ours[:12]} against {theirs[:12]}", file=sys.stderr)
    return False


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def ratio(value):
    return f"{value:,.0f}x" if value >= 100 else f"{value:.1f}x" if value >= 1 else f"{value:.2f}x"


def against(value, goal):
    if goal is None:
        return ""
    wanted = f"{round(goal, 2):,g}x"
    return wanted if value >= goal else f"**{wanted}, missed**"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


main()
