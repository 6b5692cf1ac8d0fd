import httpx


def test_the_server_is_healthy(server_url):
    assert httpx.get(f"{server_url}/healthz", trust_env=False).json() == {"status": "ok"}
