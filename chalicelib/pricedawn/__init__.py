"""Nightly competitor prices, and a morning report of where you win and lose.

The names in `__all__` are the Python API, which docs/python.md describes. Everything else is internal.
"""

from typing import TYPE_CHECKING, Any

from pricedawn.old_paths import keep_old_paths_working

if TYPE_CHECKING:
    from pricedawn.api import (
        Catalog,
        Comparison,
        Item,
        Listing,
        Match,
        Product,
        UserError,
        Verdict,
        WorkingFolder,
        match_lists,
        open_folder,
        read_catalog,
        read_page,
    )

__version__ = "0.2.0"
__all__ = [
    "Catalog",
    "Comparison",
    "Item",
    "Listing",
    "Match",
    "Product",
    "UserError",
    "Verdict",
    "WorkingFolder",
    "match_lists",
    "open_folder",
    "read_catalog",
    "read_page",
]

keep_old_paths_working()


def __getattr__(name: str) -> Any:
    """Import the API when it is first used, so that a command or a fetcher loads only what it needs."""
    if name not in __all__:
        raise AttributeError(f"module 'pricedawn' has no attribute {name!r}")
    import pricedawn.api

    return getattr(pricedawn.api, name)
