import gzip
import json
import socket
import urllib.error
import urllib.request

import pytest

from betahat.api.channel import INLINE_BYTES
from betahat.api.compression import accepts_gzip
from tests.servers import problem

LIMIT = 3_000_000
SETTINGS = {"max_body_bytes": LIMIT, "max_transfer_seconds": 3}
PATH = "/v1/t-test"


def send(server, content, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return server.client.post(PATH, content=content, headers=headers)


def raw(server, text):
    """The first bytes of the reply to a request that is never finished."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as caller:
        caller.sendall(f"POST {PATH} HTTP/1.1\r\nHost: x\r\n{text}".encode())
        return caller.recv(65536)


@pytest.mark.parametrize("size", [0, INLINE_BYTES - 12, INLINE_BYTES - 11, 1_500_000])
def test_bodies_of_any_size_go_there_and_back(server, size):
    text = ("0123456789" * (size // 10 + 1))[:size]
    reply = send(server, json.dumps({"echo": text}), accept_encoding="identity")
    assert reply.json()["echo"] == text


def test_a_chunked_body_is_read_and_limited(server):
    assert send(server, iter([b'{"echo"', b": 1}"])).json()["echo"] == 1
    refusal = problem(send(server, iter([b" " * LIMIT, b"{}"])), 413, "too_large")
    assert "max_body_bytes" in refusal.detail


def test_a_body_at_the_limit_is_taken(server):
    assert send(server, b"{}".ljust(LIMIT)).status_code == 200


def test_a_declared_length_past_the_limit_is_refused_before_the_body(server):
    reply = raw(server, f"Content-Length: {LIMIT + 1}\r\nExpect: 100-continue\r\n\r\n")
    assert reply.startswith(b"HTTP/1.1 413 ")


def test_a_caller_who_sends_it_all_first_still_reads_the_refusal(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as caught:
        opener.open(server.url + PATH, b" " * 10 * LIMIT)
    with caught.value as reply:
        assert json.load(reply)["code"] == "too_large"


def test_a_stalled_upload_is_cut_off(server):
    assert raw(server, "Content-Length: 10\r\n\r\n{").startswith(b"HTTP/1.1 504 ")


@pytest.mark.parametrize(
    "content_type", ["Application/JSON; charset=utf-8", "application/x-www-form-urlencoded"]
)
def test_json_is_taken_under_the_label_that_curl_gives_it(server, content_type):
    reply = send(server, b"{}", content_type=content_type)
    assert reply.json()["content_type"] == "application/json"


def test_a_multipart_boundary_keeps_its_case(server):
    content_type = "multipart/form-data; boundary=aBc"
    assert send(server, b"{}", content_type=content_type).json()["content_type"] == content_type


@pytest.mark.parametrize("headers", [{"content_type": "text/csv"}, {"content_encoding": "br"}])
def test_other_types_and_encodings_are_named_in_a_refusal(server, headers):
    refusal = problem(send(server, b"{}", **headers), 415, "unsupported_media_type")
    assert all(value in refusal.detail for value in headers.values())


@pytest.mark.parametrize("count", [1, 100_000])
def test_a_gzip_body_is_decompressed(server, count):
    numbers = list(range(count))
    body = gzip.compress(json.dumps({"echo": numbers}).encode())
    assert send(server, body, content_encoding="gzip").json()["echo"] == numbers


def test_the_limit_applies_after_decompression(server):
    at, past = (gzip.compress(b"{}".ljust(size)) for size in (LIMIT, LIMIT + 1))
    assert send(server, at, content_encoding="gzip").status_code == 200
    problem(send(server, past, content_encoding="gzip"), 413, "too_large")


WHOLE = gzip.compress(b"{}" * 100, mtime=0)


@pytest.mark.parametrize("body", [b"{}", WHOLE[:-9], WHOLE[:10] + b"\xff" * 20, WHOLE[:-8] * 2])
def test_broken_gzip_is_a_bad_request(server, body):
    assert (
        "gzip" in problem(send(server, body, content_encoding="gzip"), 400, "invalid_json").detail
    )


@pytest.mark.parametrize(
    ("size", "headers", "encoding"),
    [
        (100, {}, None),
        (20_000, {}, "gzip"),
        (20_000, {"accept_encoding": "identity"}, None),
        (2_000_000, {}, None),
        (2_000_000, {"x_forwarded_for": "192.0.2.1"}, "gzip"),
    ],
)
def test_a_reply_is_compressed_where_that_saves_time(server, size, headers, encoding):
    reply = send(server, json.dumps({"fill": size}), **headers)
    assert reply.headers.get("content-encoding") == encoding
    assert len(reply.json()["filler"]) == size


def test_accept_encoding_is_read_with_its_weights():
    assert all(map(accepts_gzip, ["gzip", "br, GZIP", "gzip;q=0.05, br", "gzip ; q=1.0"]))
    assert not any(map(accepts_gzip, ["", "br", "gzip;q=0", "gzip;q=0.0, br", "notgzip"]))
