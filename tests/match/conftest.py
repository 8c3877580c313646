from dataclasses import replace

import pytest

from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import make_offer
from tests.support.market import Market


class Counter(Market):
    """A market whose matches only the matcher makes."""

    def site(self, name="lila"):
        return find_site(self.context, name)

    def stock(self, offer_id, title, price="9000", site="lila", **fields):
        offer = make_offer(self.site(site).key, offer_id, price, title=title, **fields)
        self.context.store.put(OFFERS, [replace(offer, seen_at=self.context.clock.now())])

    def match(self, **options):
        match_all(self.context, self.catalog.products, **options)
        return self.matches()

    def matches(self, site="lila"):
        return {(found.sku, found.offer_id): found for found in self.context.store.query(MATCHES, self.site(site).key)}

    def identical(self, site="lila"):
        return {pair: found.method for pair, found in self.matches(site).items() if found.kind == "identical"}


@pytest.fixture
def counter(workspace):
    return lambda *products, **settings: Counter(workspace(**settings), *products)
