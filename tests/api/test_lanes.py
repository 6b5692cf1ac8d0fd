import json
import os
import signal
import socket

import psutil
import pytest

from betahat.api.lanes import QUICK_BODY_BYTES, QUICK_CPU_SECONDS
from tests.servers import problem, wait_until

SETTINGS = {
    "slow_workers": 2,
    "max_queue_requests": 2,
    "max_queue_bytes": 1_000_000,
    "max_memory_bytes": 2**20,
}
LONG = 1.0


def is_gone(pid):
    return not psutil.pid_exists(pid)


def test_a_small_job_runs_at_full_priority_in_a_worker_that_is_kept(server):
    first, second = (server.post("t-test").json() for _ in range(2))
    assert first["niceness"] == 0
    assert first["pid"] == second["pid"] != server.process.pid


@pytest.mark.parametrize(
    "script",
    [{"claim": LONG}, {"spin": 1.2 * QUICK_CPU_SECONDS}, {"echo": "é" * QUICK_BODY_BYTES}],
    ids=["claimed", "unclaimed", "large body"],
)
def test_a_long_job_ends_in_the_slow_lane(server, script):
    reply = server.post("t-test", **{"echo": "same"} | script).json()
    assert reply["niceness"] > 0
    assert reply["echo"] == script.get("echo", "same")
    assert server.post("t-test").json()["niceness"] == 0


def test_a_body_in_a_file_is_whole_when_the_job_starts_again(server):
    text = "abc" * 100_000
    assert server.post("t-test", claim=LONG, echo=text).json()["echo"] == text


def test_a_full_slow_lane_is_busy_and_small_jobs_still_pass(server, gate):
    running = [gate.send(server, claim=LONG) for _ in range(2)]
    gate.holders(2)
    queued = [gate.send(server, claim=LONG) for _ in range(2)]
    wait_until(lambda: server.metric("betahat_queue_requests", lane="slow") == 2)
    assert server.metric("betahat_workers", lane="slow", state="busy") == 2

    refused = server.post("t-test", claim=LONG)
    assert "max_queue_requests" in problem(refused, 503, "busy").detail
    assert refused.headers["retry-after"] == "1"
    assert server.post("t-test").status_code == 200

    gate.open()
    assert [job.result().status_code for job in running + queued] == [200] * 4


def test_the_queue_is_bounded_in_bytes_which_small_jobs_do_not_need(server, gate):
    held = gate.send(server, claim=LONG, unused="x" * 900_000)
    gate.holders(1)
    assert server.metric("betahat_queue_bytes") > 900_000
    for script in ({"unused": "x" * 200_000}, {"fill": 2_000_000}):
        reply = server.client.post("/v1/t-test", json=script, headers={"accept-encoding": ""})
        assert "max_queue_bytes" in problem(reply, 503, "busy").detail
    assert server.post("t-test", unused="x" * 120_000).status_code == 200
    gate.open()
    assert held.result().status_code == 200
    wait_until(lambda: server.metric("betahat_queue_bytes") == 0)


def test_a_killed_worker_fails_only_its_own_request_and_is_replaced(server, gate):
    died = server.metric("betahat_worker_exits_total", reason="died")
    doomed = gate.send(server)
    [victim] = gate.holders(1)
    behind = gate.send(server)
    wait_until(lambda: server.metric("betahat_queue_requests", lane="quick") == 1)
    os.kill(victim, signal.SIGKILL)
    problem(doomed.result(), 500, "internal_error")
    gate.open()
    assert behind.result().json()["pid"] != victim
    assert server.metric("betahat_worker_exits_total", reason="died") == died + 1


def test_a_crash_is_blamed_on_the_file_only_if_there_is_one(server):
    form = {"content-type": "multipart/form-data; boundary=b"}
    upload = server.client.post("/v1/t-test", content=b'{"crash": 1}', headers=form)
    problem(upload, 422, "unreadable_file")
    problem(server.post("t-test", crash=1), 500, "internal_error")


@pytest.mark.skipif(not psutil.LINUX, reason="Linux tells when a message was never read")
def test_a_worker_that_dies_before_it_reads_a_job_costs_no_request(server, gate):
    victim = psutil.Process(server.post("t-test").json()["pid"])
    victim.suspend()
    wait_until(lambda: victim.status() == psutil.STATUS_STOPPED)
    gate.open()
    reply = gate.send(server)
    wait_until(lambda: server.metric("betahat_workers", lane="quick", state="busy"))
    victim.kill()
    assert reply.result().json()["pid"] != victim.pid


def test_workers_are_still_replaced_once_their_parent_is_killed(start):
    server = start()
    worker = psutil.Process(server.post("t-test").json()["pid"])
    worker.parent().kill()
    assert server.post("t-test").json()["pid"] == worker.pid
    worker.kill()
    wait_until(lambda: server.metric("betahat_worker_exits_total", reason="died"))
    assert server.post("t-test").json()["pid"] != worker.pid


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces RLIMIT_DATA")
def test_memory_past_the_limit_is_refused_whether_or_not_it_was_claimed(server):
    for script in ({"claim_memory": 2**21}, {"allocate": 2**32}):
        refusal = problem(server.post("t-test", **script), 422, "too_much_work")
        assert "max_memory_bytes" in refusal.detail


def test_hanging_up_stops_the_work_and_leaves_the_queue(server, gate):
    def call():
        body = json.dumps({"gate": str(gate.folder), "claim": LONG})
        caller = socket.create_connection(("127.0.0.1", server.port))
        head = f"POST /v1/t-test HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n\r\n"
        caller.sendall((head + body).encode())
        return caller

    with call(), call():
        holders = gate.holders(2)
        with call():
            wait_until(lambda: server.metric("betahat_queue_requests") == 1)
        wait_until(lambda: server.metric("betahat_queue_requests") == 0)
    wait_until(lambda: all(map(is_gone, holders)))
    assert server.metric("betahat_requests_total", status="499") == 3


def test_the_deadline_ends_the_worker(start, gate):
    server = start(deadline_seconds=1)
    reply = gate.send(server, claim=LONG).result()
    assert "deadline_seconds" in problem(reply, 504, "timeout").detail
    wait_until(lambda: all(map(is_gone, gate.holders(1))))
    assert server.post("t-test", claim=LONG).status_code == 200


def test_a_job_that_never_gets_a_worker_is_told_busy(start, gate):
    server = start(max_queue_seconds=0.1)
    gate.send(server)
    gate.holders(1)
    assert "max_queue_seconds" in problem(server.post("t-test"), 503, "busy").detail


def test_sigterm_to_the_whole_group_drains(start, gate):
    server = start(lame_duck_seconds=2)
    held = gate.send(server, claim=LONG)
    gate.holders(1)
    workers = server.workers()
    os.killpg(server.process.pid, signal.SIGTERM)
    wait_until(lambda: not server.is_ready())
    gate.open()
    assert held.result().status_code == 200
    assert server.process.wait(60) == 0
    wait_until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
