"""The tables that `export` prints, streamed from the store."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from pricedawn.jobs.buying import exports as buying
from pricedawn.jobs.buying.stored_opportunities import open_opportunities
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.offer_history import daily_prices
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.matching.products import product_ids_by_sku
from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.sites import load_sites, removed_sites
from pricedawn.model.offer import Offer
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.product import Catalog
from pricedawn.report.comparison_records import COMPARISON_COLUMNS, MATCH_COLUMNS, comparison_record, match_record
from pricedawn.report.csv_table import Record
from pricedawn.report.offer_records import OFFER_COLUMNS, PRICE_COLUMNS, offer_record, price_record
from pricedawn.report.opportunity_records import OPPORTUNITY_COLUMNS, opportunity_record
from pricedawn.report.supplier_records import LOSS_COLUMNS, OPTION_COLUMNS, ORDER_COLUMNS
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import DESCRIPTIONS, OFFERS

T = TypeVar("T")
_OFFERS_PER_READ = 500


@dataclass(frozen=True)
class Export:
    columns: Sequence[str]
    records: Callable[[Context], Iterator[Record]]


def _offers(context: Context) -> Iterator[Record]:
    holds = {site.key: hold_on(site.record, context.today) for site in load_sites(context)}
    for key, name in _site_names(context).items():
        offers = (with_site_doubt(offer, holds.get(key)) for offer in context.store.query(OFFERS, key))
        while some_offers := list(islice(offers, _OFFERS_PER_READ)):
            for offer in _with_descriptions(context, key, some_offers):
                yield offer_record(offer, name)


def _with_descriptions(context: Context, site: str, offers: Sequence[Offer]) -> list[Offer]:
    """Put back the descriptions, which are stored apart."""
    described = [offer.external_id for offer in offers if offer.description_digest]
    texts = {item.external_id: item.text for item in context.store.get_many(DESCRIPTIONS, site, described).values()}
    return [replace(offer, description=texts.get(offer.external_id)) for offer in offers]


def _prices(context: Context) -> Iterator[Record]:
    for key, name in _site_names(context).items():
        for offer in context.store.query(OFFERS, key):
            for point in daily_prices(context.store, offer):
                yield price_record(point, name)


def _matches(context: Context) -> Iterator[Record]:
    _matched_catalog(context)
    product_ids = product_ids_by_sku(context.store)
    for site in load_sites(context):
        for match in context.store.query(MATCHES, site.key):
            yield match_record(match, site.name) | {"product_id": product_ids.get(match.sku)}


def _comparison(context: Context) -> Iterator[Record]:
    for comparison in compare_catalog(context, _matched_catalog(context)):
        yield comparison_record(comparison, context.settings.shop.language)


def _opportunities(context: Context) -> Iterator[Record]:
    catalog = _matched_catalog(context)
    words = shop_wording(context.settings)
    found = open_opportunities(context, catalog)
    if found:
        for row in found.rows:
            yield opportunity_record(row, found.vat, words)


def _of_buying(make: Callable[[Context, Opportunities], Iterator[T]]) -> Callable[[Context], Iterator[T]]:
    """Feed `make` the opportunities as of now. A shop that looks for none gets nothing."""

    def items(context: Context) -> Iterator[T]:
        found = open_opportunities(context, _matched_catalog(context))
        if found:
            yield from make(context, found)

    return items


def _site_names(context: Context) -> dict[str, str]:
    """Give each site's name by its key. A site that was removed from the settings still has its history."""
    names = {site.key: site.name for site in load_sites(context)}
    names_in_use = set(names.values())
    for record in removed_sites(context):
        names[record.key] = record.name
        if record.name in names_in_use:
            names[record.key] += f" ({record.url or record.key})"
    return names


def _matched_catalog(context: Context) -> Catalog:
    """Load the catalogue, and bring its matches up to date."""
    catalog = load_catalog(context)
    match_all(context, catalog.products, skip_rerank=True)
    return catalog


EXPORTS = {
    "offers": Export(OFFER_COLUMNS, _offers),
    "prices": Export(PRICE_COLUMNS, _prices),
    "matches": Export(MATCH_COLUMNS, _matches),
    "comparison": Export(COMPARISON_COLUMNS, _comparison),
    "opportunities": Export(OPPORTUNITY_COLUMNS, _opportunities),
    "suppliers": Export(OPTION_COLUMNS, _of_buying(buying.suppliers_side_by_side)),
    "renegotiation": Export(LOSS_COLUMNS, _of_buying(buying.needed_costs)),
    "draft-orders": Export(ORDER_COLUMNS, _of_buying(buying.order_lines)),
}

WORKBOOKS = {
    "renegotiation": _of_buying(buying.request_workbooks),
    "draft-orders": _of_buying(buying.order_workbooks),
}
"""The tables that also come as a workbook for each supplier."""
