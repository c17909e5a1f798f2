"""Keeps Python's garbage collector from walking a large table or proof again and again."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For work on many small objects of which none is garbage, such as rows or inferences."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
        gc.freeze()  # nor need Python look through them as it exits
    finally:
        gc.set_threshold(*before)
