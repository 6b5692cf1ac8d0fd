"""Uploads files in process, on the same bytes that HTTP would carry."""

import json

import httpx
import pytest

from betahat.analyses.problems import problem_of
from betahat.analyses.requests import answer
from betahat.core.problems import RefusalError


def form(**parts):
    """The body and content type of a multipart form."""
    request = httpx.Request("POST", "http://test", files=parts)
    return request.read(), request.headers["content-type"]


def upload(path, content, **spec):
    """The reply to an upload. Text is sent as UTF-8."""
    content = content.encode() if isinstance(content, str) else content
    return json.loads(answer(path, *form(data=content, spec=json.dumps(spec).encode())).body)


def read(content, **spec):
    return upload("datasets/read", content, **spec)


def refused_upload(content, path="datasets/read", **spec):
    with pytest.raises(RefusalError) as caught:
        upload(path, content, **spec)
    return problem_of(caught.value)


def guesses(reply):
    """The messages of all `file_guess` warnings, as one text."""
    return " ".join(w["message"] for w in reply["warnings"] if w["code"] == "file_guess")
