import re
import subprocess
import sys

import psutil
import pytest

from betahat import __version__
from betahat.api.settings import Limits
from tests.servers import client_of, problem


@pytest.fixture(scope="module")
def client(server_url):
    with client_of(server_url) as client:
        yield client


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_answer(client, path):
    assert client.get(path).json() == {"version": __version__, "warnings": [], "status": "ok"}
    assert client.head(path).status_code == 200


def test_every_limit_is_stated_and_no_other_setting(client):
    stated = client.get("/v1/limits").json()
    assert stated == {"version": __version__, "warnings": [], **Limits().model_dump()}
    assert (stated["max_body_bytes"], stated["deadline_seconds"]) == (256 * 2**20, 60)


@pytest.mark.parametrize("path", ["/v1/ttest", "/t-test", "/v1/t-test/"])
def test_an_unknown_path_gets_the_nearest_one(client, path):
    assert "'/v1/t-test'?" in problem(client.post(path, json={}), 404, "not_found").detail


@pytest.mark.parametrize("path", ["/static/docs/absent.js", "/static/docs/%2e%2e/app.py", "/%00"])
def test_a_file_that_is_not_served_is_a_problem_too(client, path):
    problem(client.get(path), 404, "not_found")


@pytest.mark.parametrize(
    ("method", "path", "allowed"), [("GET", "/v1/t-test", "POST"), ("PUT", "/healthz", "GET, HEAD")]
)
def test_a_wrong_method_is_told_the_right_one(client, method, path, allowed):
    reply = client.request(method, path)
    problem(reply, 405, "method_not_allowed")
    assert reply.headers["allow"] == allowed


@pytest.mark.parametrize("body", [b"", b"{", b'{"d": NaN}', b'{"\xff": 1}', b"[" * 200_000])
def test_a_body_that_is_not_json_is_a_bad_request(client, body):
    reply = client.post("/v1/effect-sizes", content=body)
    problem(reply, *((422, "invalid_request") if body[:1] == b"[" else (400, "invalid_json")))


def test_no_origin_is_allowed_by_default(client):
    reply = client.get("/healthz", headers={"origin": "https://app.example"})
    assert "access-control-allow-origin" not in reply.headers


def test_the_docs_page_loads_only_files_that_the_service_has(client):
    links = re.findall(r'(?:src|href)="(?!data:)([^"]+)"', client.get("/docs").text)
    assert len(links) == 3
    assert all("//" not in link and client.get(link).status_code == 200 for link in links)


def python(code):
    command = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_the_front_process_loads_no_numerical_library():
    assert python("import betahat.api.app, sys; print('numpy' in sys.modules)") == "False"


@pytest.mark.skipif(not psutil.LINUX, reason="other systems start threads of their own")
def test_the_engine_starts_no_thread_and_so_is_safe_to_fork():
    assert python("import betahat.api.engine, psutil; print(psutil.Process().num_threads())") == "1"
