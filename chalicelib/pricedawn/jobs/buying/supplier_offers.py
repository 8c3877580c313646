"""Load each supplier with its terms and all of its offers."""

from dataclasses import dataclass

from pricedawn.compare.landed import Supplier
from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.pricing.market import usual_currency
from pricedawn.jobs.sites import Site, load_suppliers
from pricedawn.model.offer import Offer
from pricedawn.model.supply import LandingTerms
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.supply import PACKINGS
from pricedawn.text.cases import case_in


@dataclass(frozen=True)
class SupplierOffers:
    site: Site
    supplier: Supplier
    offers: dict[str, Offer]  # by external id, withdrawn ones too

    def in_a_case(self, offer_id: str) -> bool:
        """Tell whether the offer's price or its title is that of several units."""
        packing = self.supplier.packings.get(offer_id)
        if packing and (packing.units_priced or 1) > 1:
            return True
        return case_in(self.offers[offer_id].title or "") is not None


def load_supplier_offers(context: Context) -> list[SupplierOffers]:
    return [load_supplier(context, site) for site in load_suppliers(context)]


def load_supplier(context: Context, site: Site) -> SupplierOffers:
    """Load one supplier. Second-hand offers are left out."""
    store = context.store
    settings = site.settings
    hold = hold_on(site.record, context.today)
    offers = {
        offer.external_id: with_site_doubt(offer, hold)
        for offer in store.query(OFFERS, site.key)
        if not offer.condition.second_hand
    }
    currencies_listed = (offer.currency for offer in offers.values() if not offer.withdrawn)
    supplier = Supplier(
        name=site.name,
        currency=usual_currency(context, site, currencies_listed),
        mixes_currencies=bool(settings.price_list),
        terms=LandingTerms(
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
