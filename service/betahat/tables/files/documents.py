"""JSON files: columns, records, a record on each line, or what `datasets/read` returned."""

from dataclasses import replace

import msgspec
from pydantic import ValidationError

from betahat.core import budget
from betahat.tables.files.encoding import decoded
from betahat.tables.files.failures import unreadable
from betahat.tables.json_data import json_source
from betahat.tables.source import Source
from betahat_schemas.data import Variable

_documents = msgspec.json.Decoder(msgspec.Raw)
_members = msgspec.json.Decoder(dict[str, msgspec.Raw])


def json_file_source(data: bytes) -> Source:
    budget.claim(seconds=len(data) * 5e-9, pointer="/data")
    text = data if data.isascii() else decoded(data)
    try:
        first, *rest = _documents.decode_lines(text)
        if rest:
            return _in_file(msgspec.Raw(b"[%b]" % b",".join([first, *rest])))
        members = _members.decode(first) if memoryview(first)[0] == ord("{") else {}
        if "data" not in members or not _is_table(members["data"]):
            return _in_file(first)
        declared = msgspec.json.decode(members.get("variables", b"{}"), type=dict[str, object])
        variables = {name: Variable.model_validate(fields) for name, fields in declared.items()}
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        detail = f"The file is not valid JSON: {error}. JSON has no NaN or comments."
        raise unreadable(detail) from None
    except ValidationError:
        raise unreadable("The file's variables are not valid declarations.") from None
    return replace(_in_file(members["data"]), variables=variables)


def _is_table(value: msgspec.Raw) -> bool:
    """Whether a member named data holds the table, and is not just one of its columns."""
    return b"".join(bytes(memoryview(value)[:200]).split()).startswith((b"{", b"[{"))


def _in_file(data: msgspec.Raw) -> Source:
    return replace(json_source(data), pointer=lambda name, row: "/data")
