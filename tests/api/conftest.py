import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.servers import serving, wait_until
from tests.support import ROOT


@pytest.fixture(scope="module")
def server(request):
    """One scripted server for a module, with the module's `SETTINGS`."""
    with scripted(**getattr(request.module, "SETTINGS", {})) as server:
        yield server


@pytest.fixture
def start():
    """Starts scripted servers for one test."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(scripted(**settings))


def scripted(**settings):
    """A server of one quick worker, whose engine is scripted.py."""
    command = ["env", f"PYTHONPATH={ROOT}", sys.executable, ROOT / "tests/api/scripted.py"]
    return serving(command=command, **{"workers": 1} | settings)


class Gate:
    """Holds jobs in their workers until it is opened."""

    def __init__(self, folder, threads):
        self.folder, self._threads = folder, threads

    def send(self, server, **script):
        """The future reply to a job that waits here."""
        return self._threads.submit(server.post, "t-test", gate=str(self.folder), **script)

    def holders(self, count):
        """The process ids of the workers, once there are `count` of them."""
        wait_until(lambda: len(list(self.folder.glob("*.pid"))) >= count)
        return [int(path.stem) for path in self.folder.glob("*.pid")]

    def open(self):
        (self.folder / "open").touch()


@pytest.fixture
def gate(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        gate = Gate(tmp_path, threads)
        yield gate
        gate.open()
