"""A row that stands for one product."""

from dataclasses import dataclass

from pricedawn.catalog.rows import Row


@dataclass(frozen=True, slots=True)
class Entry:
    row: Row  # with what a variant inherits filled in
    platform: str | None = None
    spare_key: str | None = None  # the platform's own name for it, which stands in for a missing or shared SKU
    identity: tuple[tuple[str, str], ...] = ()
