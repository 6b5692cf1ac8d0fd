"""How the front process and a worker talk: one job, then its outcome, over a Unix socket.

A small body travels in the message. A large one stays in a nameless file whose descriptor travels
instead, so that neither side copies it or waits for the other to read it.
"""

import os
import socket
import struct
import tempfile
from typing import IO, Any

import msgspec

#: The largest body that travels in a message. The socket's buffer holds one whole.
INLINE_BYTES = 128 * 1024

Payload = bytes | IO[bytes]

_LENGTH = struct.Struct("I")
_LOST_A_FILE = int(socket.MSG_CTRUNC)
_encode_into = msgspec.msgpack.Encoder().encode_into


class Job(msgspec.Struct, array_like=True):
    """A request, without its body."""

    path: str
    content_type: str
    gzipped: bool
    #: The largest reply to compress; 0 for none.
    gzip_up_to: float


class Outcome(msgspec.Struct, array_like=True):
    """A reply, without its body."""

    status: int
    media_type: str
    gzipped: bool = False
    #: The problem's code; with the status 200, that of an internal error in a part.
    code: str | None = None
    #: Where an internal error arose.
    fault: list[str] | None = None
    #: The job left the worker so large that a fresh one should take its place.
    bloated: bool = False


def nameless_file() -> IO[bytes]:
    """A file that goes when its last descriptor is closed. On Linux it never reaches a disk."""
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("betahat"), "r+b")
    return tempfile.TemporaryFile()


def size_of(payload: Payload) -> int:
    """Its length in bytes."""
    return len(payload) if isinstance(payload, bytes) else os.fstat(payload.fileno()).st_size


class Channel:
    """One end of the socket. At most one message is in flight, so a send never has to wait."""

    def __init__(self, end: socket.socket, receives: type[Job | Outcome]) -> None:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * INLINE_BYTES)
        self.socket = end
        self._decode = msgspec.msgpack.Decoder(tuple[receives | None, bytes]).decode  # type: ignore[valid-type]
        self._partial = b""
        self._file: IO[bytes] | None = None

    def send(self, head: Job | Outcome | None, payload: Payload = b"") -> None:
        """Send a message. The caller still owns a file, and closes it."""
        inline, files = (payload, []) if isinstance(payload, bytes) else (b"", [payload.fileno()])
        message = bytearray(_LENGTH.size)
        _encode_into((head, inline), message, _LENGTH.size)
        _LENGTH.pack_into(message, 0, len(message))
        if files:
            socket.send_fds(self.socket, [message], files)
        else:
            self.socket.sendall(message)

    def receive(self) -> tuple[Any, Payload]:
        """The next message.

        Raises `EOFError` if the other end is gone. A non-blocking socket raises `BlockingIOError`
        until the message is whole; what has come is kept for the next call.
        """
        while not self._is_whole():
            chunk, files, flags, _ = socket.recv_fds(self.socket, INLINE_BYTES // 2, 1)
            if not chunk or flags & _LOST_A_FILE:
                raise EOFError
            self._partial += chunk
            if files:
                self._file = os.fdopen(files[0], "rb")
        head, inline = self._decode(memoryview(self._partial)[_LENGTH.size :])
        payload, self._partial, self._file = self._file or inline, b"", None
        return head, payload

    def _is_whole(self) -> bool:
        have = len(self._partial)
        return have >= _LENGTH.size and have >= _LENGTH.unpack_from(self._partial)[0]
