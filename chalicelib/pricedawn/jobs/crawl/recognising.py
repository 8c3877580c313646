"""Know a site's platform, asking for its home page as seldom as we can."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.page_reader import PageReader
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import digest, origin_of
from pricedawn.model.platform import Recognition
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import PAGES

LOOK_EVERY = timedelta(days=30)
_AFTER_A_FAILURE = timedelta(days=1)


def recognise_site(visit: Visit) -> None:
    settings, record, day = visit.site.settings, visit.record, visit.night.day
    visit.client.robots(origin_of(settings.url))
    asked = digest(settings.url, settings.platform)
    if record.recognised_for == asked and record.look_on and day < record.look_on:
        return None
    known = record.recognition if record.recognised_for == asked else None

    def remember(found: Recognition | None, life: timedelta) -> None:
        visit.record = replace(visit.record, recognition=found, recognised_for=asked, look_on=day + life)
        visit.heed_platform()

    if found := visit.door.known_without_home():
        return remember(found, LOOK_EVERY)
    try:
        hops = visit.door.home() if visit.client.allows(settings.url) else []
    except FetchFailed:
        return remember(known or visit.door.recognise(None), _AFTER_A_FAILURE)
    except SiteStopped as stop:
        if stop.state in (SiteState.BOT_CHECK, SiteState.BLOCKED):  # a guarded home page must not end every night
            remember(known or visit.door.recognise(None), LOOK_EVERY)
        raise
    home = hops[-1] if hops else None
    found = visit.door.recognise(home)
    if home and home.status >= 500:
        return remember(known or found, _AFTER_A_FAILURE)
    remember(known if known and not (home and home.ok) else found, LOOK_EVERY)
    if home and home.ok:
        _count_as_read(visit, hops, with_offers=not visit.door.first_steps(found))
    return None


def _count_as_read(visit: Visit, hops: list[Response], with_offers: bool) -> None:
    """A sitemap may list the home page too, and no page is read twice in a day."""
    with suppress(FetchFailed):
        visit.batch.put(PAGES, PageReader(visit).take(hops, with_offers and visit.door.filter.wants(hops[-1].url)))
