"""How a supplier's new list differs from the one in use, in the costs and terms of the products that both have."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from decimal import Decimal

from pricedawn.catalog.price_list import PriceListItem
from pricedawn.model.offer import Availability
from pricedawn.model.order_terms import OrderTerms


@dataclass(frozen=True, slots=True)
class ItemChange:
    before: PriceListItem
    after: PriceListItem

    @property
    def cost_share(self) -> Decimal | None:
        """How much a unit's price has moved. None if it has not, or the two can't be compared."""
        before, after = self.before, self.after
        if not before.price or not after.price or before.currency != after.currency:
            return None
        ratio = after.price * (before.units_priced or 1) / (before.price * (after.units_priced or 1))
        return ratio - 1 or None

    @property
    def terms(self) -> list[str]:
        """The names of the terms that differ."""
        before, after = self.before, self.after
        names = [term.name for term in fields(OrderTerms)]
        changed = [name for name in names if getattr(before.order_terms, name) != getattr(after.order_terms, name)]
        changed += [name for name in ("units_per_case", "currency") if getattr(before, name) != getattr(after, name)]
        if (before.availability is Availability.OUT_OF_STOCK) != (after.availability is Availability.OUT_OF_STOCK):
            changed.append("availability")
        return changed


def changes_between(before: Sequence[PriceListItem], after: Sequence[PriceListItem]) -> list[ItemChange]:
    """Give the products whose cost or terms differ, the greatest move first. One in a new case is known by its code."""
    old_by_key = {item.variant_id: item for item in before}
    new_keys = {item.variant_id for item in after}
    gone_by_code = {_code_of(item): item for item in before if item.variant_id not in new_keys}
    pairs = ((old_by_key.get(new.variant_id) or gone_by_code.get(_code_of(new)), new) for new in after)
    changes = [ItemChange(old, new) for old, new in pairs if old]
    changes = [change for change in changes if change.cost_share or change.terms]
    return sorted(changes, key=lambda change: abs(change.cost_share or Decimal(0)), reverse=True)


def _code_of(item: PriceListItem) -> tuple[str | None, str | None]:
    return item.sku or item.gtin or item.title, item.brand
