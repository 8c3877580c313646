"""Find which suppliers' offers are one product."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def same_products(
    barcodes: Mapping[Key, str | None], rival_offers: Mapping[Key, Iterable[Hashable]]
) -> list[list[Key]]:
    """Group the offers that share a barcode or match one rival's offer. No group ever holds two different barcodes."""
    group_of: dict[Key, list[Key]] = {}  # the members of a group share one list
    by_barcode: dict[str, list[Key]] = defaultdict(list)
    for key, barcode in barcodes.items():
        group_of[key] = by_barcode[barcode] if barcode else []
        group_of[key].append(key)

    first_to_match: dict[Hashable, Key] = {}
    for key in barcodes:
        for rival_offer in rival_offers.get(key, ()):
            group = group_of[key]
            earlier_group = group_of[first_to_match.setdefault(rival_offer, key)]
            if group is earlier_group:
                continue
            barcodes_of_both = {barcodes[member] for member in (*group, *earlier_group) if barcodes[member]}
            if len(barcodes_of_both) <= 1:
                earlier_group.extend(group)
                for member in group:
                    group_of[member] = earlier_group

    by_first_member = {group[0]: group for group in group_of.values()}
    return list(by_first_member.values())
