"""Splits an upload into its `spec` and its `data`."""

import io
from mmap import mmap

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from betahat.core.arrays import chunks
from betahat.core.problems import RefusalError, pointer_to, quoted
from betahat.tables.spent import discard

_HOW = "Send the file as a part named data, and the rest as JSON in one part named spec."


class _Parts:
    """Gathers what the parser finds."""

    def __init__(self) -> None:
        self.contents: dict[str, io.BytesIO] = {}
        self.is_complete = False
        self._content = io.BytesIO()
        self._header = self._value = b""
        self._name = ""

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._name = parse_options_header(self._value)[1].get(b"name", b"").decode("latin-1")
        self._header = self._value = b""

    def on_headers_finished(self) -> None:
        name, self._name = self._name, ""
        if name not in ("data", "spec") or name in self.contents:
            fault = "more than one part" if name in self.contents else "a part"
            detail = f"The upload has {fault} named {quoted(name)}. {_HOW}"
            raise RefusalError("invalid_request", detail, pointer_to(name))
        self._content = self.contents[name] = io.BytesIO()

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self._content.write(memoryview(data)[start:end])

    def on_end(self) -> None:
        self.is_complete = True


def split_upload(body: bytes | mmap, content_type: str) -> tuple[bytes, bytes | None]:
    """The JSON of the spec, and the file if there is one."""
    parts = _Parts()
    callbacks = {name: getattr(parts, name) for name in vars(_Parts) if name.startswith("on_")}
    if not (boundary := parse_options_header(content_type)[1].get(b"boundary")):
        detail = "Content-Type names no boundary. Let the HTTP library set it for an upload."
        raise RefusalError("invalid_request", detail)
    try:
        parser = MultipartParser(boundary, callbacks)  # type: ignore[arg-type]
        for block in chunks(len(body), 2**20):
            parser.write(body[block])
            discard(memoryview(body)[block], body)
    except FormParserError:
        parts.is_complete = False
    if not parts.is_complete:
        raise RefusalError("invalid_request", f"The upload is malformed or cut short. {_HOW}")
    contents = {name: content.getvalue() for name, content in parts.contents.items()}
    return contents.get("spec", b"").strip() or b"{}", contents.get("data")
