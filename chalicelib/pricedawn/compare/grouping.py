"""Which suppliers' offers are one product."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def same_products(
    barcodes: Mapping[Key, str | None], rival_offers: Mapping[Key, Iterable[Hashable]]
) -> list[list[Key]]:
    """Those that share a barcode or a rival's offer. No chain of matches ever joins two different barcodes."""
    groups: dict[Key, list[Key]] = {}
    by_barcode: dict[str, list[Key]] = defaultdict(list)
    for key, barcode in barcodes.items():
        groups[key] = by_barcode[barcode] if barcode else []
        groups[key].append(key)
    first_with: dict[Hashable, Key] = {}
    for key in barcodes:
        for offer in rival_offers.get(key, ()):
            own, other = groups[key], groups[first_with.setdefault(offer, key)]
            if own is not other and len({barcodes[member] for member in (*own, *other)} - {None}) < 2:
                other += own
                groups.update(dict.fromkeys(own, other))
    return list({id(group): group for group in groups.values()}.values())
