from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from itertools import count

import pytest

from pricedawn.jobs.crawl.worker import Later
from pricedawn.jobs.offers.merging import current_id, merge_duplicates
from pricedawn.jobs.review.rejections import find_pair
from pricedawn.jobs.sites import find_site
from pricedawn.model.access import Pair
from pricedawn.model.equivalent import Equivalent
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Alias, Condition, Description, PricePoint
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.pasted import PastedUrl
from pricedawn.model.review import Decision
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import DECISIONS, MATCHES
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, OFFERS, PRICES
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.web import PASTED_URLS
from tests.support.builders import gtin, make_offer
from tests.support.clock import START
from tests.support.history import all_points
from tests.support.shop import product_page

LATER = START + timedelta(days=1)


def store_pair(store, site, old=None, new=None):
    offers = [
        make_offer(site, "old", "100", **{"sku": "B1", "gtin": gtin(7)} | (old or {})),
        make_offer(site, "new", "90", **{"sku": "B1", "seen_at": LATER, "first_seen": LATER.date()} | (new or {})),
    ]
    store.put(OFFERS, offers)
    store.put(
        PRICES, [PricePoint(site=site, external_id=o.external_id, day=o.seen_at.date(), price=o.price) for o in offers]
    )


def store_choices(store, site):
    match = Match(sku="A", site=site, offer_id="new", kind=MatchKind.IDENTICAL, method=MatchMethod.TEXT, score=1)
    store.put(MATCHES, [match, replace(match, sku="B", offer_id="old")])
    store.put(DECISIONS, [Decision(site=site, offer_id="new", sku="B", same=False, decided_at=LATER)])
    store.put(CLEARED_DOUBTS, [ClearedDoubt(site=site, external_id="new", price=Decimal(90))])
    store.put(ALIASES, [Alias(site, "sku:b1", "new")])
    declared = {"size_ratio": Decimal(2), "declared_at": START, "our_title": "Sal"}
    store.put(EQUIVALENTS, [Equivalent(site=site, offer_id="new", sku="B", **declared)])
    store.put(DESCRIPTIONS, [Description(site, "new", "Floral")])
    store.put(PASTED_URLS, [PastedUrl(site=site, url="https://a.example/p", sku="A", pasted_at=START, linked=("new",))])


def merge_with_a_fault(context, site, monkeypatch, writes):
    """Whether the fault came before the end."""
    calls = count()

    def failing(real):
        def write(*args):
            if next(calls) >= writes:
                raise StoreUnavailable("the disk is full")
            real(*args)

        return write

    with monkeypatch.context() as patch:
        for name in ("put", "delete"):
            patch.setattr(context.store, name, failing(getattr(context.store, name)))
        try:
            merge_duplicates(context, site)
        except StoreUnavailable:
            return True
    return False


def test_all_that_hangs_on_a_duplicate_follows_it_wherever_the_merge_is_cut_short(workspace, clock, monkeypatch):
    clock.advance(days=1)
    context = workspace()
    store = context.store
    for writes in count():
        site = f"s{writes}"
        store_pair(store, site, new={"description_digest": "d"})
        store_choices(store, site)
        cut_short = merge_with_a_fault(context, site, monkeypatch, writes)
        merge_duplicates(context, site)
        assert [(o.external_id, o.price, o.gtin) for o in store.query(OFFERS, site)] == [("old", 90, gtin(7))]
        assert [(p.external_id, p.price) for p in all_points(store) if p.site == site] == [("old", 100), ("old", 90)]
        assert [(m.offer_id, m.sku) for m in store.query(MATCHES, site)] == [("old", "A")]
        assert [(d.offer_id, d.same) for d in store.query(DECISIONS, site)] == [("old", False)]
        assert [item.offer_id for item in store.query(EQUIVALENTS, site)] == ["old"]
        for table in (CLEARED_DOUBTS, ALIASES, DESCRIPTIONS):
            assert [item.external_id for item in store.query(table, site)] == ["old"]
        assert [item.linked for item in store.query(PASTED_URLS, site)] == [("old",)]
        assert (current_id(store, site, "new"), merge_duplicates(context, site)) == ("old", 0)
        if not cut_short:
            break
    assert writes > 10


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {"gtin": gtin(8)}),
        ({}, {"title": "Bruma Noche EDP 50 ml"}),
        ({}, {"title": "Bruma EDP 80 ml", "gtin": gtin(7)}),
        ({}, {"sku": "B2", "gtin": gtin(7)}),
        ({}, {"condition": Condition.USED}),
        ({}, {"seen_at": START}),
        ({"variant_id": "1"}, {"variant_id": "2"}),
        ({"seller": "Lila"}, {"seller": "Otro"}),
        ({"sku": None}, {"sku": None}),
    ],
)
def test_two_products_never_merge(workspace, old, new):
    context = workspace()
    store_pair(context.store, "s", old, new)
    assert merge_duplicates(context, "s") == 0


def test_a_value_that_is_known_to_be_shared_merges_nothing(workspace):
    context = workspace()
    store_pair(context.store, "s")
    context.store.put(ALIASES, [Alias("s", "sku:b1", None)])
    assert merge_duplicates(context, "s") == 0


def test_a_night_merges_two_offers_once_a_page_shows_that_they_are_one(market, shop):
    nights = [
        {"/a": product_page(None, "100", "Bruma", gtin(7))},
        {"/b": product_page("B1", "90", "Bruma")},
        {"/b": product_page("B1", "80", "Bruma", gtin(7))},
    ]
    counts = []
    for pages in nights:
        shop.publish(pages, lastmods=dict.fromkeys(pages, str(market.clock.now().date())))
        market.next_night()
        counts.append(len(market.offers()))
    assert (counts, market.history(market.offers()[0])) == ([1, 2, 1], [100, 90, 80])


def test_a_link_in_an_old_email_leads_to_the_offer_that_was_kept(workspace):
    context = workspace()
    site = find_site(context, "lila").key
    store_pair(context.store, site)
    merge_duplicates(context, site)
    assert find_pair(context, Pair(site, "new", "A")).offer.external_id == "old"


def test_a_search_that_is_interrupted_again_and_again_still_ends(workspace):
    context = workspace()
    for number in range(12):
        ids = (f"old{number}", f"new{number}")
        context.store.put(OFFERS, [make_offer("s", name, "90", sku=f"B{number}", page=name) for name in ids])

    def shard():
        calls = count()

        def checkpoint():
            if next(calls) == 3:
                raise Later

        with suppress(Later):
            merge_duplicates(context, "s", checkpoint)

    for _ in range(20):
        shard()
    assert len(list(context.store.query(OFFERS, "s"))) == 12


def test_a_sighting_in_the_future_loses_to_a_real_one(workspace):
    context = workspace()
    store_pair(context.store, "s", new={"seen_at": START + timedelta(days=365)})
    merge_duplicates(context, "s")
    assert [offer.price for offer in context.store.query(OFFERS, "s")] == [100]


def test_a_merge_that_fails_does_not_stop_the_night_and_is_tried_again_the_next(market, shop, monkeypatch):
    tries = []

    def refused(*_):
        tries.append(market.clock.now().date())
        raise StoreUnavailable("access denied")

    monkeypatch.setattr("pricedawn.jobs.crawl.merge_turn.merge_duplicates", refused)
    shop.publish({"/p": product_page("B1")})
    market.crawl()
    market.next_night()
    assert (len(market.offers()), len(tries), len(set(tries))) == (1, 2, 2)
