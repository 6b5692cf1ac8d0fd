"""Frees a large request's text as it is decoded, so that the analysis can have that memory."""

import mmap

import numpy as np


def discard(text: memoryview, body: bytes | mmap.mmap) -> None:
    """Give back the pages under `text`, a part of `body` that will never be read again.

    They read as zeros from then on. A body that is read-only is still needed, and is left whole.
    """
    if isinstance(body, bytes) or memoryview(body).readonly or not hasattr(mmap, "MADV_REMOVE"):
        return
    offset = _address(text) - _address(body)
    first = offset + -offset % mmap.PAGESIZE
    length = (offset + len(text) - first) // mmap.PAGESIZE * mmap.PAGESIZE
    if length > 0 and 0 <= offset <= len(body) - len(text):
        body.madvise(mmap.MADV_REMOVE, first, length)


def _address(buffer: memoryview | mmap.mmap) -> int:
    return np.frombuffer(buffer, np.uint8).ctypes.data
