"""Holds large requests and replies outside the front process's heap, and bounds their bytes."""

import asyncio
from typing import IO, Self

from betahat.api.channel import INLINE_BYTES, Payload, nameless_file, size_of
from betahat.api.lanes import busy

#: Freeing more than this takes long enough to delay other requests.
_SLOW_TO_FREE_BYTES = 4 * 2**20


class Spool:
    """The bytes held for all requests. Small bodies are not counted, and so never crowded out."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0


class Share:
    """What one request holds of the spool, until the block ends."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._held = 0
        self._files: list[IO[bytes]] = []
        self._body: Payload = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.held -= self._held
        for file in self._files:
            if self._held > _SLOW_TO_FREE_BYTES:
                asyncio.get_running_loop().run_in_executor(None, file.close)
            else:
                file.close()

    def expect(self, size: int) -> None:
        """Refuse as busy unless there is room for `size` more bytes. A lone request has room."""
        spool = self._spool
        if spool.held > self._held and spool.held + size > spool.capacity:
            raise busy("max_queue_bytes", spool.capacity)

    def append(self, chunk: bytes) -> None:
        """Add to the request's body. Bytes count as they come, so a stalled upload holds few."""
        if isinstance(self._body, bytes):
            chunk = self._body + chunk
            if len(chunk) <= INLINE_BYTES:
                self._body = chunk
                return
            self._body = nameless_file()
            self._files.append(self._body)
        self._take(len(chunk))
        self._body.write(chunk)

    def body(self) -> Payload:
        """The request's whole body."""
        if not isinstance(self._body, bytes):
            self._body.flush()
        return self._body

    def keep(self, reply: Payload) -> None:
        """Hold a reply while the caller reads it."""
        if not isinstance(reply, bytes):
            self._files.append(reply)
            self._take(size_of(reply))

    def _take(self, size: int) -> None:
        self.expect(size)
        self._held += size
        self._spool.held += size
