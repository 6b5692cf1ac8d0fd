"""Unpacking JSON bodies and uploads."""

import json
import mmap

import pytest

from betahat.analyses.requests import answer, encoded
from betahat.core.problems import RefusalError
from tests.support import call
from tests.uploads import form

SPEC = b'{"outcome": "y"}'
FILE = b"y\r\n1\r\n2\r\n6\r\n"


def refusal_of(path, body, content_type="application/json"):
    with pytest.raises(RefusalError) as caught:
        answer(path, body, content_type)
    return caught.value


def test_an_upload_equals_its_json_request_in_either_order_and_from_a_mapped_file():
    expected = call("t-test", data={"y": [1, 2, 6]}, outcome="y")
    for body, kind in (form(data=FILE, spec=SPEC), form(spec=(None, SPEC), data=FILE)):
        assert json.loads(answer("t-test", body, kind).body) == expected
        with mmap.mmap(-1, len(body)) as mapped:
            mapped.write(body)
            assert json.loads(answer("t-test", mapped, kind).body) == expected


@pytest.mark.parametrize("layout", ["columns", "records"])
def test_a_mapped_body_that_is_freed_as_it_is_read_serves_every_use_of_a_column(layout):
    rows = range(50_000)
    data = {"y": [row % 7 for row in rows], "text": [str(row % 5) for row in rows]}
    if layout == "records":
        data = [{"y": y, "text": text} for y, text in zip(*data.values(), strict=True)]
    analyses = [
        {"analysis": "describe"},
        {"analysis": "describe", "by": ["y", "text"], "exclude_rows": [0]},
    ]
    body = json.dumps({"data": data, "analyses": analyses}).encode()
    with mmap.mmap(-1, len(body)) as mapped:
        mapped.write(body)
        assert answer("batch", mapped) == answer("batch", body)
        assert mapped[:] != body or not hasattr(mmap, "MADV_REMOVE")


def test_the_spec_may_be_left_out():
    assert json.loads(answer("datasets/read", *form(data=FILE)).body)["data"] == {"y": [1, 2, 6]}


@pytest.mark.parametrize(
    ("parts", "code", "pointer"),
    [
        ({"file": FILE, "spec": SPEC}, "invalid_request", "/file"),
        ({"data": FILE, "outcome": b"y"}, "invalid_request", "/outcome"),
        ({"spec": SPEC}, "invalid_request", "/data"),
        ({"data": FILE, "spec": b'{"outcome": "y", "data": {}}'}, "invalid_request", "/data"),
        ({"data": FILE, "spec": b"{outcome: y}"}, "invalid_json", None),
        ({"data": b"", "spec": SPEC}, "unreadable_file", "/data"),
    ],
)
def test_mistakes_in_an_upload(parts, code, pointer):
    refusal = refusal_of("t-test", *form(**parts))
    assert (refusal.code, refusal.pointer) == (code, pointer)


def test_a_broken_form_is_never_read_in_part():
    body, kind = form(spec=SPEC, data=FILE)
    assert "cut short" in refusal_of("t-test", body[: body.index(FILE) + 9], kind).detail
    assert "malformed" in refusal_of("t-test", b"nonsense", kind).detail
    assert "boundary" in refusal_of("t-test", body, "multipart/form-data").detail
    assert refusal_of("power/t-test", body, kind).code == "unsupported_media_type"


@pytest.mark.parametrize("body", [b"", b'{"data": {"x": [1, 2', b'{"data": {"x": [NaN]}}', b"\xff"])
def test_invalid_json(body):
    assert refusal_of("t-test", body).code == "invalid_json"


@pytest.mark.parametrize(
    ("path", "body", "pointer"),
    [
        ("describe", b'{"data": null}', "/data"),
        ("describe", b'{"data": null, "colums": []}', "/colums"),
        ("describe", b'{"data": 3}', "/data"),
        ("describe", b'{"data": {"x": [1]}, "colums": []}', "/colums"),
        ("effect-sizes", b'{"d": 1, "data": {"x": [1]}}', "/data"),
        ("effect-sizes", b'{"d": 1, "data": []}', "/data"),
        ("effect-sizes", b'{"d": 1e999}', ""),
        ("effect-sizes", b"[]", ""),
    ],
)
def test_json_of_the_wrong_shape(path, body, pointer):
    refusal = refusal_of(path, body)
    assert (refusal.code, refusal.pointer) == ("invalid_request", pointer)


def test_a_page_goes_out_as_html():
    page = encoded("<p>χ²</p>")
    assert (page.body.decode(), page.media_type) == ("<p>χ²</p>", "text/html; charset=utf-8")
