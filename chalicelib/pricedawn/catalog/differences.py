"""How a new catalogue differs from the one in use, and which differences look like an accident."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.formats.table.columns import field_name
from pricedawn.language.problem import Problem
from pricedawn.model.product import Catalog, Product

LARGE_MOVE = Decimal("0.3")
"""A price or a cost that moves by more than this share is shown to whoever uploads the catalogue."""

_WILD_FACTOR = 3  # a move by this factor is more likely a misreading than a decision
_LEAST_PRODUCTS = 4  # a list of three that becomes one was edited, not spoiled
_WILD_SHARE = 0.1  # of the products in both catalogues
_LOST_END_SHARE = 0.2  # of the products
# A file that loses one of these turns off floors, ceilings, rules or sure matches without a word.
_WATCHED_FIELDS = ("cost", "vat", "rrp", "stock", "gtin", "brand", "category", "tags")


@dataclass(frozen=True, slots=True, kw_only=True)
class Move:
    product: Product  # as it is now
    field: str  # "price" or "cost"
    before: Decimal
    after: Decimal

    @property
    def share(self) -> Decimal:
        return self.after / self.before - 1

    @property
    def factor(self) -> Decimal:
        """How many times the greater figure is the lesser."""
        return max(self.before, self.after) / min(self.before, self.after)


@dataclass(frozen=True, kw_only=True)
class Differences:
    before: Catalog
    after: Catalog
    added: list[Product]
    gone: list[Product]
    repriced: int
    unpriced: list[Product]  # they had a price, and now have none
    uncosted: list[Product]  # they had a cost, and now have none; empty if every product lost its cost
    large_moves: list[Move]  # the largest first
    lost_fields: list[str]  # products had them, and now none does

    @property
    def in_both(self) -> int:
        """How many products both catalogues have."""
        return len(self.before.products) - len(self.gone)


def differences_between(before: Catalog, after: Catalog) -> Differences:
    old_by_sku = {product.sku: product for product in before.products}
    new_skus = {product.sku for product in after.products}
    pairs = [(old_by_sku[new.sku], new) for new in after.products if new.sku in old_by_sku]
    lost_fields = [field for field in _WATCHED_FIELDS if _is_lost(field, before, after)]
    moves = [move for old, new in pairs for field in ("price", "cost") for move in _large_move(old, new, field)]
    return Differences(
        before=before,
        after=after,
        added=[product for product in after.products if product.sku not in old_by_sku],
        gone=[product for product in before.products if product.sku not in new_skus],
        repriced=sum(1 for old, new in pairs if new.price and old.price != new.price),
        unpriced=[new for old, new in pairs if old.price and not new.price],
        uncosted=[new for old, new in pairs if old.cost and not new.cost and "cost" not in lost_fields],
        large_moves=sorted(moves, key=lambda move: move.factor, reverse=True),
        lost_fields=lost_fields,
    )


def signs_of_shrinking(before: Catalog, after: Catalog, min_share: Decimal) -> list[Problem]:
    """Give one problem if far fewer products have a price, and otherwise none."""
    priced_before = _count_with("price", before)
    priced_after = _count_with("price", after)
    if priced_after >= priced_before * min_share:
        return []
    if priced_after == 0 or priced_before - priced_after >= _LEAST_PRODUCTS:
        return [Problem.of("catalog.shrank", before=priced_before, after=priced_after)]
    return []


def signs_of_damage(differences: Differences, min_share: Decimal) -> list[Problem]:
    """List the differences, shrinking apart, that a person must accept. A `min_share` of 0 lets any products go."""
    signs = []
    if min_share and _looks_cut_short(differences):
        last = differences.after.products[-1]
        signs.append(Problem.of("catalog.cut_short", title=last.title or last.sku))
    wild = [move for move in differences.large_moves if move.factor >= _WILD_FACTOR]
    wild_count = len({move.product.sku for move in wild})
    if wild_count >= max(_LEAST_PRODUCTS, differences.in_both * _WILD_SHARE):
        example = wild[0]
        before = f"{example.before:f}"
        after = f"{example.after:f}"
        sku = example.product.sku
        signs.append(Problem.of("catalog.wild_moves", count=wild_count, sku=sku, before=before, after=after))
    for field in differences.lost_fields:
        count = _count_with(field, differences.before)
        if count >= _LEAST_PRODUCTS:
            signs.append(Problem.of("catalog.lost_field", field=field_name(field), count=count))
    return signs


def _looks_cut_short(differences: Differences) -> bool:
    """Tell whether the new catalogue is the start of the old one.

    A file that ends with a whole line must lack much of it, since merchants do delete their last few products.
    """
    before = differences.before.products
    last = differences.after.products[-1]
    place = next((place for place, product in enumerate(before) if product.sku == last.sku), None)
    if place is None:
        return False
    gone_skus = {product.sku for product in differences.gone}
    lost_end = before[place + 1 :]
    if not all(product.sku in gone_skus for product in lost_end):
        return False
    if differences.after.ends_in_mid_line:
        last_moves = [move for move in differences.large_moves if move.product is last]
        has_lost_digits = any(move.after * _WILD_FACTOR <= move.before for move in last_moves)
        used_to_end_whole = not differences.before.ends_in_mid_line
        if has_lost_digits or (used_to_end_whole and len(lost_end) >= _LEAST_PRODUCTS):
            return True
    return len(lost_end) >= max(_LEAST_PRODUCTS, len(before) * _LOST_END_SHARE)


def _large_move(old: Product, new: Product, field: str) -> list[Move]:
    before = getattr(old, field)
    after = getattr(new, field)
    if not before or not after or abs(after - before) <= before * LARGE_MOVE:
        return []
    return [Move(product=new, field=field, before=before, after=after)]


def _is_lost(field: str, before: Catalog, after: Catalog) -> bool:
    has_it_now = any(getattr(product, field) not in (None, ()) for product in after.products)
    return not has_it_now and _count_with(field, before) > 0


def _count_with(field: str, catalog: Catalog) -> int:
    """Count the products that have the field. A stock or a VAT of 0 doesn't count: it may come from another column."""
    return sum(1 for product in catalog.products if getattr(product, field))
