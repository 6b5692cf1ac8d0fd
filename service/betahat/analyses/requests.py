"""From the bytes of a request to the bytes of its reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from mmap import mmap
from typing import Any

import msgspec
from pydantic import BaseModel

from betahat.analyses.registry import analyse
from betahat.analyses.validation import validated
from betahat.core.problems import RefusalError
from betahat.tables.json_data import json_source
from betahat.tables.source import Source
from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.data import DataSpec
from betahat_schemas.operations import OPERATIONS

Body = bytes | mmap

_members = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass(frozen=True)
class Answer:
    """A successful reply."""

    body: bytes
    media_type: str = "application/json"


def answer(path: str, body: Body, content_type: str = "application/json") -> Answer:
    """Unpack, validate, compute and encode one request, or raise `RefusalError`."""
    kind = OPERATIONS[path]
    fields, source = _unpack_json(body, takes_data=issubclass(kind, DataSpec))
    reply: BaseModel = run(kind, fields, source)
    return Answer(reply.__pydantic_serializer__.to_json(reply))


def run(kind: type[Spec[Any]], fields: Mapping[str, Any], source: Source | None) -> Any:
    """The typed reply to a request that is already unpacked."""
    spec = validated(kind, fields)
    if not isinstance(spec, DataSpec):
        return analyse(spec, Table())
    if source is None and spec.needs_data:
        raise RefusalError("invalid_request", "'data' is required.", "/data")
    return analyse(spec, Table(source, spec.variables, spec.exclude_rows))


def _unpack_json(body: Body, takes_data: bool) -> tuple[dict[str, Any], Source | None]:
    try:
        members = _members.decode(body)
        data = members.pop("data", None) if takes_data else None
        fields = {name: msgspec.json.decode(value) for name, value in members.items()}
    except msgspec.ValidationError as error:
        detail = f"The request must be a JSON object of finite values: {error}."
        raise RefusalError("invalid_request", detail, "") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        detail = f"The body is not valid UTF-8 JSON: {error}. Send null, not NaN, for missing."
        raise RefusalError("invalid_json", detail) from None
    return fields, None if data is None or data == msgspec.Raw(b"null") else json_source(data)
