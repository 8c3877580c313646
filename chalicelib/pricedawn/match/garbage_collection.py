"""Keep Python's cycle collector out of the way of work that makes millions of objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def seldom_collecting(threshold: int = 2_000_000) -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(threshold)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
