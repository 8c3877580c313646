"""Finding a few bytes in a megabyte."""

from collections.abc import Callable
from importlib import import_module


def _fastest() -> Callable[..., int]:
    try:
        simd: Callable[..., int] = import_module("stringzilla").find
    except ImportError:
        return bytes.find
    return simd


find = _fastest()
"""`bytes.find` as a function, for places that are not negative. StringZilla's is five times as fast on a page."""
