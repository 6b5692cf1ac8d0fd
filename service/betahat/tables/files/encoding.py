"""Turns a file's bytes into text, in the one encoding that the request names."""

from codecs import BOM_UTF8

from betahat.core.problems import quoted
from betahat.tables.files.failures import unreadable


def decoded(data: bytes, encoding: str = "utf-8") -> str:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        raise unreadable(
            f"The file is not text in the encoding {quoted(encoding)}. Save it as UTF-8, or give "
            "file.encoding, such as cp1252 for Excel's CSV or utf-16 for its Unicode text.",
            "/file/encoding",
        ) from None


def as_utf8(data: bytes, encoding: str) -> bytes:
    """The file as the parsers take it, so that a long one in UTF-8 is never held as text too."""
    if encoding != "utf-8":
        data = decoded(data, encoding).encode(errors="replace")
    return data.removeprefix(BOM_UTF8)
