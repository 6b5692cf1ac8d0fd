"""Cuts a long JSON array into short ones, whose temporaries stay in cache."""

import re

#: The bytes in a piece.
SIZE = 2**17


def cut(text: memoryview, start: int, size: int, comma: re.Pattern[bytes]) -> tuple[bytes, int]:
    """About `size` bytes of an array as an array of their own, and where they end.

    The cut is at the next match of `comma`. If that lies inside a value, the piece is not JSON.
    """
    found = comma.search(text, start + size)
    end = found.start() if found else len(text) - 1
    return b"".join((b"[", text[start:end], b"]")), end
