"""gzip, for requests and replies. Workers do it, since it takes time."""

import io
import re
from mmap import mmap

from isal import igzip, isal_zlib

from betahat.core import budget
from betahat.core.problems import RefusalError

#: A smaller reply fits the first flight of a TCP connection, and gains nothing.
SMALLEST_GZIPPED = 8 * 1024

_CHUNK_BYTES = 2**20
#: The pace of decompressing and then decoding, which moves a large body to the slow lane early.
_BYTES_A_SECOND = 50e6
_ACCEPTED = re.compile(r"(?:^|,)\s*gzip\s*(?:$|,|;\s*q=(?:1|0\.0*[1-9]))", re.IGNORECASE)


def accepts_gzip(accept_encoding: str) -> bool:
    """Whether an Accept-Encoding header lists gzip with a weight above 0."""
    return _ACCEPTED.search(accept_encoding) is not None


def compressed(body: bytes) -> bytes:
    """The body as gzip, at a level that favours speed."""
    return igzip.compress(body, compresslevel=1, mtime=0)


def decompressed(body: bytes | mmap) -> bytes:
    """A gzip body's content. It is read only as far as the limit on a body."""
    limit, content = budget.limits().max_body_bytes, io.BytesIO()
    try:
        with igzip.open(io.BytesIO(body)) as stream:  # type: ignore[no-untyped-call]
            while chunk := stream.read(_CHUNK_BYTES):
                if content.tell() + len(chunk) > limit:
                    raise too_large("The body, once decompressed,", limit)
                budget.claim(seconds=len(chunk) / _BYTES_A_SECOND)
                content.write(chunk)
    except (OSError, EOFError, isal_zlib.error):  # type: ignore[misc]
        detail = "Content-Encoding says gzip, but the body is not gzip or is cut short."
        raise RefusalError("invalid_json", detail) from None
    return content.getvalue()


def too_large(what: str, limit: int) -> RefusalError:
    """The refusal of a body past the limit."""
    return RefusalError(
        "too_large",
        f"{what} is over the limit max_body_bytes, {limit:,} bytes. Send only the columns that "
        "the analysis uses, upload them as Parquet, or have the limit raised.",
    )
