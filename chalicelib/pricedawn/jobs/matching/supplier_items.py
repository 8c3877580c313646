"""Describe a supplier's offers for the matcher. A case is matched whole and as one unit, as shops sell either."""

from collections.abc import Mapping
from dataclasses import replace

from pricedawn.compare.cases import unit_barcode
from pricedawn.compare.landed import landed_cost
from pricedawn.compare.market import Market
from pricedawn.jobs.buying.supplier_offers import SupplierOffers
from pricedawn.match.item import Item, listing_item
from pricedawn.model.offer import Offer
from pricedawn.text.cases import Case, case_in

_USUAL_MARKUP = 1.5  # the matcher weighs prices, and expects those of one product to be alike


def supplier_items(supplier: SupplierOffers, market: Market) -> tuple[list[Item], dict[str, str]]:
    """Give the items, and for each that stands for a case's unit, by its key, the id of that case."""
    items = []
    offers_of_units = {}
    for offer_id, offer in supplier.offers.items():
        items.append(_whole_item(supplier, offer, market))
        case = case_in(offer.title or "")
        if case:
            items.append(_unit_item(supplier, offer, case=case, market=market))
            offers_of_units[_unit_key(offer_id)] = offer_id
    return items, offers_of_units


def items_answered(
    supplier: SupplierOffers, answers: Mapping[tuple[str, str], bool], ours: Mapping[str, Item]
) -> dict[tuple[str, str], bool]:
    """Turn people's answers about offers into answers about items.

    A no to a case is a no to its unit too. A yes is to the unit, unless we sell the whole case.
    """
    by_item = {}
    for (sku, offer_id), same in answers.items():
        case = case_in(supplier.offers[offer_id].title or "")
        our_case = case_in(ours[sku].title) if sku in ours else None
        means_the_unit = case is not None and (our_case is None or our_case.units != case.units)
        if not same or not means_the_unit:
            by_item[sku, offer_id] = same
        if case and (not same or means_the_unit):
            by_item[sku, _unit_key(offer_id)] = same
    return by_item


def _unit_key(offer_id: str) -> str:
    return f"{offer_id}/unit"


def _whole_item(supplier: SupplierOffers, offer: Offer, market: Market) -> Item:
    item = listing_item(offer.external_id, offer, description_digest=offer.description_digest, live=not offer.withdrawn)
    packing = supplier.supplier.packings.get(offer.external_id)
    units_priced = packing.units_priced if packing else None
    if units_priced and case_in(offer.title or ""):
        item.price = None  # with the price of a unit, the case would outbid the unit for the offers of one unit
    else:
        item.price = _likely_shelf_price(supplier, offer, units=units_priced or 1, market=market)
    if packing and (packing.units_per_case or 1) > 1:
        item.gtin = unit_barcode(item.gtin)
    return item


def _unit_item(supplier: SupplierOffers, offer: Offer, *, case: Case, market: Market) -> Item:
    packing = supplier.supplier.packings.get(offer.external_id)
    units_priced = packing.units_priced if packing else None
    return replace(
        listing_item(_unit_key(offer.external_id), offer, live=not offer.withdrawn),
        title=case.unit_title,
        gtin=unit_barcode(offer.gtin),
        price=_likely_shelf_price(supplier, offer, units=units_priced or case.units, market=market),
    )


def _likely_shelf_price(supplier: SupplierOffers, offer: Offer, *, units: int, market: Market) -> float | None:
    currency = supplier.supplier.currency_of(offer)
    cost = landed_cost(offer.price, currency, units=units, terms=supplier.supplier.terms, market=market)
    if not cost or offer.doubts:
        return None
    return float(cost.total * (1 + market.vat)) * _USUAL_MARKUP
