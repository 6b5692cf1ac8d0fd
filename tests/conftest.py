import pytest

from tests.servers import serving


@pytest.fixture(scope="session")
def server_url():
    """The address of a real server with default limits."""
    with serving(workers=1) as server:
        yield server.url
