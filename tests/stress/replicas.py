"""The nginx configuration of deploy/, in front of two replicas, of which one stops."""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import uvloop

from tests.contract import assert_documented
from tests.servers import Server, client_of, free_port, serving, wait_until
from tests.stress.traffic import after, fit, keep_sending, outcome, small_fits, tally, until
from tests.support import ROOT


@contextmanager
def nginx(replicas):
    port = free_port()
    with tempfile.TemporaryDirectory() as name, client_of(f"http://127.0.0.1:{port}") as client:
        folder = Path(name)
        shutil.copy(ROOT / "deploy" / "nginx" / "nginx.conf", folder)
        (folder / "listen.conf").write_text(f"listen 127.0.0.1:{port};")
        servers = [f"server 127.0.0.1:{replica.port} max_fails=0;" for replica in replicas]
        (folder / "replicas.conf").write_text("\n".join(servers))
        command = ["nginx", "-p", folder, "-e", "stderr", "-c", folder / "nginx.conf"]
        if os.geteuid() == 0:  # its workers would become a user who cannot enter the folder
            command += ["-g", "user root;"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                proxy = Server(process, port, client)
                wait_until(lambda: process.poll() is not None or proxy.is_ready())
                assert process.poll() is None, "nginx exited at start-up"
                yield proxy
            finally:
                process.terminate()


def stop_one(scale, seed):
    if not shutil.which("nginx"):
        yield "nginx is not on the PATH", False
        return
    long = fit(1_000, 10, seed, bootstrap={"replicates": 10_000, "seed": 1})
    probes = [*small_fits(seed), fit(5_000, 5, seed), long]
    for how in (signal.SIGTERM, signal.SIGKILL):
        with serving(workers=1) as kept, serving(workers=1) as lost, nginx([kept, lost]) as proxy:
            share, outcomes = uvloop.run(_lose(lost, how, proxy, probes, 20 * scale))
            stopped = lost.process.poll() is not None
            claim = f"{how.name} to a replica that had answered {share:,.0f}: {tally(outcomes)}"
            yield claim, stopped and share > 0 and outcomes.keys() == {"right"}
    yield from _refusals()


async def _lose(replica, how, proxy, probes, seconds):
    outcomes = Counter()
    sent = until(after(seconds), probes)
    load = asyncio.create_task(
        keep_sending(proxy.port, sent, 8, lambda *pair: outcomes.update([outcome(*pair)]))
    )
    await asyncio.sleep(seconds / 3)
    share = await asyncio.to_thread(replica.metric, "betahat_requests_total", route=probes[0].path)
    replica.process.send_signal(how)
    await load
    return share, outcomes


def _refusals():
    with serving(workers=1) as replica, nginx([replica]) as proxy:
        too_large = proxy.client.post("/v1/t-test", content=bytes(256 * 2**20 + 1))
        replica.process.terminate()
        replica.process.wait()
        replies = [too_large, proxy.post("t-test")]
    for reply in replies:
        assert_documented(reply)
    codes = [reply.json()["code"] for reply in replies]
    yield f"nginx's own refusals are problems: {', '.join(codes)}", codes == ["too_large", "busy"]
