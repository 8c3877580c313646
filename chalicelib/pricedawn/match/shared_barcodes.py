"""Tell when one barcode stands on different things: a shop's placeholder, a tester, or another pack."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

import msgspec

from pricedawn.match.item import Item
from pricedawn.match.titles.reading import TitleReading, read
from pricedawn.match.titles.sizes import compare_sizes
from pricedawn.model.gtin import Gtin
from pricedawn.text.cases import case_in
from pricedawn.text.tokens import fold

_UNLIKE_TITLES_OF_A_PLACEHOLDER = 3
_TITLES_OF_A_PLACEHOLDER = 10  # however alike they are, as those of one brand's range would be
_FORMS_THAT_BORROW_A_BARCODE = frozenset({"tester", "decant", "sample", "copy", "used"})
_OTHER_QUANTITY = 1.38  # as a ratio. Smaller gaps are mostly a title that is out of date.
_OTHER_PRICE = 1.5
_PRICE_OF_ANOTHER_COUNT = 2


class ShopItem(msgspec.Struct, frozen=True, gc=False):
    """An item, and who lists it. It is a struct because a night makes a million."""

    site: str | None  # None for ours
    item: Item
    is_supplier: bool = False


def placeholder_barcodes(items: Sequence[Item]) -> set[Gtin]:
    """Find the barcodes that one shop puts on many things. Several sellers of one thing are not that."""
    counts = Counter(item.gtin for item in items if item.gtin)
    repeated = {gtin for gtin, count in counts.items() if count >= _UNLIKE_TITLES_OF_A_PLACEHOLDER}
    titles: dict[Gtin, set[str]] = defaultdict(set)
    for item in items:
        if item.gtin in repeated and item.live:
            titles[item.gtin].add(fold(item.title))
    return {gtin for gtin, its_titles in titles.items() if _name_many_things(its_titles)}


def _name_many_things(titles: Set[str]) -> bool:
    if len(titles) >= _TITLES_OF_A_PLACEHOLDER:
        return True
    unlike: list[set[str]] = []
    for title in sorted(titles):
        words = {word for word in title.split() if word.isalpha() and len(word) > 2}
        if words and not any(len(words & other) * 2 >= min(len(words), len(other)) for other in unlike):
            unlike.append(words)
    return len(unlike) >= _UNLIKE_TITLES_OF_A_PLACEHOLDER


@dataclass(frozen=True)
class _Thing:
    """What one listing's title and price say that it is."""

    listing: ShopItem
    reading: TitleReading
    forms: Set[str]
    case_units: int | None

    @classmethod
    def of(cls, listing: ShopItem) -> "_Thing":
        # The title alone: an offer that its shop marks as second-hand is the product all the same.
        reading = read(Item(key="", title=listing.item.title))
        case = case_in(listing.item.title)
        return cls(
            listing=listing,
            reading=reading,
            forms=reading.said.forms & _FORMS_THAT_BORROW_A_BARCODE,
            case_units=case.units if case else None,
        )


class BarcodeSplitter:
    """Splits the listings of one barcode into the different things that they are.

    Reading titles is slow, so `agreeing` collects a digest of each set of titles in which none speaks against another.
    Given back on the next night, it spares reading those again.
    """

    def __init__(self, agreed_before: Set[int] = frozenset()) -> None:
        self._agreed_before = agreed_before
        self.agreeing: set[int] = set()

    def split(self, listings: list[ShopItem]) -> list[list[ShopItem]]:
        """Group the listings. The first group is the one to which the barcode belongs."""
        titles = {listing.item.title for listing in listings}
        if len(titles) == 1:
            return [listings]
        titles_digest = _digest_of(titles)
        if titles_digest not in self._agreed_before:
            things = [_Thing.of(listing) for listing in listings]
            if not all(_titles_agree(things[0], other) for other in things[1:]):
                return _groups_of(things)
        self.agreeing.add(titles_digest)
        return [listings]


def _digest_of(titles: Set[str]) -> int:
    text = "\n".join(sorted(titles)).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=7).digest())


def _titles_agree(first: _Thing, second: _Thing) -> bool:
    """Tell whether the two are one thing whatever their prices are."""
    if first.forms != second.forms or first.case_units != second.case_units:
        return False
    sizes = compare_sizes(first.reading, second.reading)
    return not sizes.ratio and not sizes.pack_conflict


def _groups_of(things: Sequence[_Thing]) -> list[list[ShopItem]]:
    groups: list[list[_Thing]] = []
    for thing in things:
        group = next((group for group in groups if not _differ(group[0], thing)), None)
        if group is None:
            groups.append([thing])
        else:
            group.append(thing)
    groups.sort(key=_doubts_about_owning_the_barcode)
    return [[thing.listing for thing in group] for group in groups]


def _differ(first: _Thing, second: _Thing) -> bool:
    """Tell whether the two are different things. Titles often misstate a size, so the prices must bear that out."""
    if first.forms != second.forms:
        return True
    first_price = first.listing.item.price
    second_price = second.listing.item.price
    if not (first_price and second_price):
        return first.case_units != second.case_units
    price_ratio = second_price / first_price
    sizes = compare_sizes(first.reading, second.reading)
    if sizes.ratio and sizes.ratio > 1:
        return sizes.ratio > _OTHER_QUANTITY and price_ratio > _OTHER_PRICE
    if sizes.ratio and sizes.ratio < 1:
        return 1 / sizes.ratio > _OTHER_QUANTITY and 1 / price_ratio > _OTHER_PRICE
    counts_differ = sizes.pack_conflict or first.case_units != second.case_units
    return counts_differ and max(price_ratio, 1 / price_ratio) > _PRICE_OF_ANOTHER_COUNT


def _doubts_about_owning_the_barcode(group: Sequence[_Thing]) -> tuple[bool, ...]:
    """Rank a group. A barcode belongs to the plain thing that shops sell, before its tester or its multipack."""
    only_suppliers_have_it = all(thing.listing.is_supplier for thing in group)
    return bool(group[0].forms), only_suppliers_have_it, bool(group[0].case_units)
