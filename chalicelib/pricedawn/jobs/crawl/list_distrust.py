"""What follows when a list is caught lying: its prices decide nothing, and the pages are read until its next trial."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.page_reader import PageReader
from pricedawn.jobs.crawl.planning import WHOLE_SITE_IN_MEMORY
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import StoredProblem
from pricedawn.model.coverage import PriceCount
from pricedawn.model.offer import Doubt, Offer, PriceSource
from pricedawn.model.page import PageState, page_key
from pricedawn.model.platform import ListCursor, ListTrust
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

TRIAL_AFTER = timedelta(days=6)  # a list that passes serves from the next night, a week after it was caught
_ITEMS_A_SAVE = 500


def distrust_list(visit: Visit, cause: StoredProblem, *, disputed_urls: tuple[str, ...]) -> None:
    """Take back what the list gave, and close it until its trial. If this is cut short, it can be done again."""
    if not visit.record.list_trust.lost_because:  # otherwise it was on trial, and nothing of it was stored
        with WHOLE_SITE_IN_MEMORY:
            _doubt_listed_offers(visit)
            _make_listed_pages_due(visit)
        visit.offers.signs = {}  # it was the list that broke, and not the site
    day = visit.night.day
    trust = ListTrust(checked_on=day, disputed_urls=disputed_urls, lost_because=cause)
    visit.record = replace(visit.record, list_trust=trust, list_closed_until=day + TRIAL_AFTER)
    visit.night = replace(visit.night, list_problem=cause)


def leave_to_the_pages(visit: Visit, answered: Iterable[list[Response]]) -> None:
    """Start the night's counts again. The pages that the check has read are stored, and so not asked for twice."""
    cursor = visit.night.list_cursor
    assert cursor, "a list was read"
    unread = ListCursor(api=cursor.api, done=cursor.queued, queued=cursor.queued)
    visit.night = replace(visit.night, list_cursor=unread, listed=0, read=0, due=0)
    visit.night = replace(visit.night, prices=PriceCount(), no_price_because=None)
    for answers in answered:
        with suppress(FetchFailed):
            visit.batch.put(PAGES, PageReader(visit).take(answers, with_offers=True))
            visit.night = replace(visit.night, read=visit.night.read + 1)


def doubt_product(visit: Visit, url: str) -> None:
    """Doubt what the list gave for one product."""
    page = visit.batch.get(PAGES, page_key(url))
    if page:
        _doubt(visit, visit.batch.get_many(OFFERS, page.offer_ids).values())


def _doubt_listed_offers(visit: Visit) -> None:
    stored = visit.context.store.query(OFFERS, visit.site.key)
    listed = [each.external_id for each in stored if each.price_source is PriceSource.API and _is_undoubted(each)]
    for start in range(0, len(listed), _ITEMS_A_SAVE):
        offers = visit.batch.get_many(OFFERS, listed[start : start + _ITEMS_A_SAVE])  # with what is still unsaved
        _doubt(visit, (offer for offer in offers.values() if offer.price_source is PriceSource.API))
        visit.save()
        visit.checkpoint()


def _doubt(visit: Visit, offers: Iterable[Offer]) -> None:
    """Store the offers as doubted, and likewise their latest points of history."""
    for offer in offers:
        if _is_undoubted(offer):
            visit.offers.put(replace(offer, doubts=(*offer.doubts, Doubt.SOURCES_DISAGREE)))


def _is_undoubted(offer: Offer) -> bool:
    return bool(offer.price) and not offer.withdrawn and not offer.doubts


def _make_listed_pages_due(visit: Visit) -> None:
    """Mark the pages that the list stood in for as last tried yesterday, so that tonight's plan has them."""
    yesterday = visit.night.day - timedelta(days=1)
    stored = visit.context.store.query(PAGES, visit.site.key)
    listed = [page for page in stored if page.state is PageState.IN_LIST and page.tried_on != yesterday]
    for start in range(0, len(listed), _ITEMS_A_SAVE):
        pages = listed[start : start + _ITEMS_A_SAVE]
        visit.batch.put(PAGES, [replace(page, tried_on=yesterday, read_on=yesterday) for page in pages])
        visit.save()
        visit.checkpoint()
