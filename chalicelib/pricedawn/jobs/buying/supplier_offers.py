"""A supplier with all of its offers."""

from collections import Counter
from dataclasses import dataclass

from pricedawn.compare.landed import Supplier
from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.offer import Offer
from pricedawn.model.supply import Terms
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.supply import PACKINGS


@dataclass(frozen=True)
class SupplierOffers:
    site: Site
    supplier: Supplier
    offers: dict[str, Offer]  # by external id, withdrawn ones too


def load_supplier_offers(context: Context) -> list[SupplierOffers]:
    return [_stock(context, site) for site in load_sites(context) if site.settings.role == "supplier"]


def _stock(context: Context, site: Site) -> SupplierOffers:
    store, settings = context.store, site.settings
    hold = hold_on(site.record, context.today)
    offers = {
        it.external_id: with_site_doubt(it, hold)
        for it in store.query(OFFERS, site.key)
        if not it.condition.second_hand
    }
    listed_in = Counter(offer.currency for offer in offers.values() if not offer.withdrawn).most_common(1)
    usual = settings.currency or site.record.currency or next((code for code, _ in listed_in), None)
    supplier = Supplier(
        name=site.name,
        currency=usual or context.settings.shop.currency,
        mixes_currencies=bool(settings.price_list),
        terms=Terms(
            prices_include_vat=settings.prices_include_vat,
            freight_share=settings.freight_share,
            freight_amount=settings.freight_amount,
            duty_share=settings.duty_share,
        ),
        nights_off=settings.schedule.nights_off,
        packings={packing.external_id: packing for packing in store.query(PACKINGS, site.key)},
        cleared={item.external_id: item for item in store.query(CLEARED_DOUBTS, site.key)},
    )
    return SupplierOffers(site, supplier, offers)
