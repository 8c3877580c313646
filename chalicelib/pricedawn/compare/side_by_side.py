"""Put a product's suppliers side by side, at the quantity that we usually order."""

from collections.abc import Iterable
from decimal import Decimal

from pricedawn.compare.landed import purchase_of
from pricedawn.model.address import digest
from pricedawn.model.frozen import replace
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.pairing import pairing_key
from pricedawn.model.supplied_product import SuppliedProduct, SupplierOption
from pricedawn.model.supply import Supply


def option_of(
    supply: Supply, *, sku: str | None, usual_quantity: int | None, is_current: bool, by_text: bool
) -> SupplierOption:
    """With no usual quantity, the cost is that of the smallest order that the supplier takes."""
    offer = replace(supply.offer, spells=(), page_read=None)  # the morning stores every option
    return SupplierOption(
        key=_option_key(offer.site, offer.external_id, sku=sku, units=supply.units),
        supply=replace(supply, offer=offer),
        purchase=None if supply.obstacle else purchase_of(supply, usual_quantity or 1),
        is_current=is_current,
        by_text=by_text,
    )


def option_key_of(row: Opportunity) -> str | None:
    """Name the option that an opportunity speaks of. A row without a cost has none that can be ordered."""
    if not (row.supplier_site and row.offer_id and row.cost):
        return None
    return _option_key(row.supplier_site, row.offer_id, sku=row.sku, units=row.cost.units)


def cheapest_first(options: Iterable[SupplierOption]) -> tuple[SupplierOption, ...]:
    """Sort by landed cost. Of equals, the supplier that we buy from comes first."""

    def order(option: SupplierOption) -> tuple[Decimal, bool, str]:
        cost = option.purchase.cost.total if option.purchase else Decimal("Infinity")
        return cost, not option.is_current, option.supplier

    return tuple(sorted(options, key=order))


def most_to_gain_first(products: Iterable[SuppliedProduct]) -> tuple[SuppliedProduct, ...]:
    """Lead with what a change of supplier would save, and then with the products that have a choice of suppliers."""

    def order(product: SuppliedProduct) -> tuple[Decimal, Decimal, int, int, str]:
        saving = product.saving_by_switching or Decimal(0)
        units = product.units_at_stake
        return -saving * units, -saving, -len(product.suppliers), -units, product.title

    return tuple(sorted(products, key=order))


def _option_key(site: str, offer_id: str, *, sku: str | None, units: int) -> str:
    if sku:
        return pairing_key(site, offer_id, None, sku)
    return digest(site, offer_id, units)  # a case can be a source of its units, and of the pack
