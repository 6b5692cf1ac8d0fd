import mmap
import os

import pytest

from betahat.api.channel import nameless_file
from betahat.tables.spent import discard

PAGE = mmap.PAGESIZE
pytestmark = pytest.mark.skipif(not hasattr(mmap, "MADV_REMOVE"), reason="Linux only")


@pytest.fixture
def file():
    with nameless_file() as file:
        file.write(b"x" * 5 * PAGE)
        file.flush()
        yield file


def test_only_pages_wholly_inside_the_text_are_freed(file):
    body = mmap.mmap(file.fileno(), 0)
    discard(memoryview(body)[1 : 4 * PAGE - 1], body)
    assert os.fstat(file.fileno()).st_blocks * 512 == 3 * PAGE
    assert body[:] == b"x" * PAGE + bytes(2 * PAGE) + b"x" * 2 * PAGE


def test_nothing_is_freed_of_a_read_only_body_or_for_text_that_is_a_copy(file):
    read_only, writable = (
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ),
        mmap.mmap(file.fileno(), 0),
    )
    discard(memoryview(read_only), read_only)
    discard(memoryview(writable[:]), writable)
    assert writable[:] == b"x" * 5 * PAGE
