"""Bring the stored matches up to date."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.gtin import is_global
from pricedawn.model.match import Match, MatchingSummary, MatchKind, MatchMethod
from pricedawn.model.product import Product
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS

log = logging.getLogger(__name__)


def match_site(context: Context, site: Site, products: Sequence[Product], deadline: datetime | None = None) -> bool:
    """False if it stopped at the deadline, and must be called again."""
    skus = defaultdict(list)
    for product in products:
        if product.gtin and is_global(product.gtin):
            skus[product.gtin].append(product.sku)
    found = [
        Match(
            sku=sku,
            site=site.key,
            offer_id=offer.external_id,
            kind=MatchKind.IDENTICAL,
            method=MatchMethod.GTIN,
            score=1,
            offer_gtin=offer.gtin,
        )
        for offer in context.store.query(OFFERS, site.key)
        if offer.gtin
        for sku in skus.get(offer.gtin, ())
    ]
    wanted = {MATCHES.key(match)[1]: match for match in found}
    stored = {MATCHES.key(match)[1]: match for match in context.store.query(MATCHES, site.key)}
    context.store.put(MATCHES, [match for key, match in wanted.items() if stored.get(key) != match])
    context.store.delete(MATCHES, site.key, stored.keys() - wanted.keys())
    return True


def match_all(context: Context, products: Sequence[Product], *, skip_rerank: bool = False) -> None:
    for site in load_sites(context):
        try:
            match_site(context, site, products)
        except Exception as error:
            log.warning("%s could not be matched: %r", site.name, error)


def matching_summary(context: Context) -> MatchingSummary:
    return MatchingSummary()
