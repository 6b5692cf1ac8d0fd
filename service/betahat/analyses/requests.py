"""From the bytes of a request to the bytes of its reply."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from mmap import mmap
from typing import Any

import msgspec

from betahat.analyses.batch import run_batch
from betahat.analyses.datasets import read_dataset
from betahat.analyses.multipart import split_upload
from betahat.analyses.registry import analyse
from betahat.analyses.report import write_report
from betahat.analyses.validation import validated
from betahat.core import budget
from betahat.core.problems import RefusalError
from betahat.tables.files import file_source
from betahat.tables.json_data import json_source
from betahat.tables.source import Source
from betahat.tables.table import Table
from betahat_schemas.base import Spec
from betahat_schemas.batch import Batch
from betahat_schemas.data import DataSpec
from betahat_schemas.datasets import ReadDataset
from betahat_schemas.operations import OPERATIONS
from betahat_schemas.report import WriteReport

Body = bytes | mmap

#: The operations that are not analyses. One whose reply is `str` returns an HTML page.
_OTHERS: Mapping[type[Spec[Any]], Callable[[Any, Table], Any]] = {
    Batch: run_batch,
    ReadDataset: read_dataset,
    WriteReport: write_report,
}

_NULL = msgspec.Raw(b"null")
_any_object = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass(frozen=True)
class Answer:
    """A successful reply."""

    body: bytes
    media_type: str = "application/json"


def answer(path: str, body: Body, content_type: str = "application/json") -> Answer:
    """Unpack, validate, compute and encode one request, or raise `RefusalError`."""
    kind = OPERATIONS[path]
    file = None
    if content_type[:19].lower() == "multipart/form-data":
        if not issubclass(kind, DataSpec):
            detail = "This endpoint takes no data, and so no upload. Send application/json."
            raise RefusalError("unsupported_media_type", detail)
        body, file = split_upload(body, content_type)
    fields, source = _unpack_json(body, kind)
    if source is not None and file is not None:
        raise RefusalError("invalid_request", "Send data as a file or in spec, not both.", "/data")
    return encoded(run(kind, fields, source or file))


def run(kind: type[Spec[Any]], fields: Mapping[str, Any], data: Source | bytes | None) -> Any:
    """The typed reply to a request that is already unpacked. Bytes are the content of a file."""
    spec = validated(kind, fields)
    if isinstance(spec, DataSpec):
        source = file_source(data, spec.file) if isinstance(data, bytes) else data
        table = Table(source, spec.variables, spec.exclude_rows)
        table.require_data(spec)
    else:
        table = Table()
    return _OTHERS.get(kind, analyse)(spec, table)


def encoded(reply: Any) -> Answer:
    """A typed reply as it goes on the wire."""
    if isinstance(reply, str):
        return Answer(reply.encode(), "text/html; charset=utf-8")
    return Answer(reply.__pydantic_serializer__.to_json(reply))


def _unpack_json(body: Body, kind: type[Spec[Any]]) -> tuple[dict[str, Any], Source | None]:
    if len(body) > 2**20:
        budget.claim(seconds=len(body) * 5e-9, pointer="")
    try:
        fields = _members(body, kind)
    except msgspec.ValidationError as error:
        detail = f"The request must be a JSON object of finite values: {error}."
        raise RefusalError("invalid_request", detail, "") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        detail = f"The request is not valid UTF-8 JSON: {error}. Send null, not NaN, for missing."
        raise RefusalError("invalid_json", detail) from None
    data = fields.pop("data", None) if issubclass(kind, DataSpec) else None
    return fields, None if data is None else json_source(data, body)


def _members(body: Body, kind: type[Spec[Any]]) -> dict[str, Any]:
    """The request's fields, with the cells of `data` left as text."""
    with suppress(msgspec.ValidationError):
        members = msgspec.structs.asdict(_usual_decoder(kind).decode(body))
        return {name: value for name, value in members.items() if value is not msgspec.UNSET}
    return {
        name: text if name == "data" and text != _NULL else msgspec.json.decode(text)
        for name, text in _any_object.decode(body).items()
    }


@cache
def _usual_decoder(kind: type[Spec[Any]]) -> msgspec.json.Decoder[Any]:
    """For known fields and data in columns, which it finds in the same pass over the body."""
    types: dict[str, Any] = dict.fromkeys(kind.model_fields, Any)
    types["data"] = dict[str, msgspec.Raw] | None
    fields = [(name, of, msgspec.UNSET) for name, of in types.items()]
    return msgspec.json.Decoder(msgspec.defstruct("Usual", fields, forbid_unknown_fields=True))
