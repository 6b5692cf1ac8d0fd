import json

import pytest

from tests.servers import problem, wait_until

ORIGIN = "https://app.example"
SETTINGS = {"api_keys": "first-key, second-key", "cors_origins": ORIGIN}
KEY = {"authorization": "Bearer first-key"}


@pytest.mark.parametrize("header", ["Bearer first-key", "bearer second-key"])
def test_any_of_the_keys_is_let_in(server, header):
    reply = server.client.post("/v1/t-test", json={}, headers={"authorization": header})
    assert reply.status_code == 200


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Bearer first", b"Basic first-key", b"B \xe9"])
def test_nothing_else_is(server, header):
    reply = server.client.post("/v1/t-test", json={}, headers={"authorization": header})
    problem(reply, 401, "unauthorized")
    assert reply.headers["www-authenticate"] == "Bearer"


def test_only_probes_and_pages_are_open(server):
    for path in ("/healthz", "/readyz", "/docs", "/openapi.json"):
        assert server.client.get(path).status_code == 200
    for path in ("/metrics", "/v1/limits", "/%761/limits"):
        problem(server.client.get(path), 401, "unauthorized")


def test_a_listed_origin_may_preflight_without_a_key_and_read_problems(server):
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization, content-type",
    }
    preflight = server.client.options("/v1/t-test", headers={"origin": ORIGIN, **asking})
    refused = server.client.post("/v1/t-test", headers={"origin": ORIGIN})
    assert (preflight.status_code, refused.status_code) == (200, 401)
    for reply in (preflight, refused):
        assert reply.headers["access-control-allow-origin"] == ORIGIN
    other = server.client.get("/healthz", headers={"origin": "https://other.example"})
    assert "access-control-allow-origin" not in other.headers


def test_a_request_id_is_kept_only_if_it_is_plain(server):
    def id_for(offered):
        return server.client.get("/", headers={"x-request-id": offered}).headers["x-request-id"]

    assert id_for("trace-1.a") == "trace-1.a"
    made = [id_for(offered) for offered in ("", 'a"b', "a" * 65)]
    assert len(set(made)) == 3
    assert all(len(text) == 32 and text.isalnum() for text in made)


def test_pages_run_only_their_own_scripts_and_replies_run_none(server):
    page = server.client.get("/docs").headers["content-security-policy"]
    reply = server.client.post("/v1/t-test", json={}, headers=KEY)
    assert "default-src 'none'; script-src 'self';" in page
    assert "unsafe" not in page
    assert "script-src" not in reply.headers["content-security-policy"]
    assert reply.headers["x-content-type-options"] == "nosniff"


def test_logs_and_metrics_tell_what_happened_and_hold_nothing_of_the_callers(start, tmp_path):
    path = tmp_path / "log"
    with path.open("wb") as log:
        server = start(log=log)
    replies = [
        server.client.post("/v1/t-test?q=secret", json={"echo": "secret"}),
        server.post("t-test", refuse="secret"),
        server.post("t-test", fail="secret"),
        server.client.get("/secret", headers={"authorization": "Bearer secret"}),
        server.post("batch", survive="secret"),
        server.post("batch"),
    ]
    assert "secret" not in problem(replies[2], 500, "internal_error").detail
    wait_until(lambda: path.read_text().count("request_id") >= len(replies))

    entries = [json.loads(line) for line in path.read_text().splitlines()]
    by_id = {entry.get("request_id"): entry for entry in entries}
    logged = [by_id[reply.headers["x-request-id"]] for reply in replies]
    assert [(e["level"], e["route"], e["status"], e.get("code")) for e in logged] == [
        ("info", "/v1/t-test", 200, None),
        ("info", "/v1/t-test", 422, "invalid_value"),
        ("error", "/v1/t-test", 500, "internal_error"),
        ("info", "other", 404, "not_found"),
        ("error", "/v1/batch", 200, "internal_error"),
        ("info", "/v1/batch", 200, None),
    ]
    assert logged[4]["fault"] == ["KeyError"]
    *_, place, kind = logged[2]["fault"]
    assert (place.split()[-1], kind) == ("answer", "ValueError")
    assert server.metric("betahat_requests_total", route="/v1/t-test", code="invalid_value") == 1
    assert server.metric("betahat_request_duration_seconds_count", route="/v1/t-test") == 3
    assert "secret" not in path.read_text() + server.client.get("/metrics").text
