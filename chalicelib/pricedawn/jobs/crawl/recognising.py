"""Learn a site's platform, asking for its home page as seldom as we can."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.known_categories import home_address
from pricedawn.jobs.crawl.page_reader import PageReader
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import digest, origin_of
from pricedawn.model.platform import Recognition
from pricedawn.model.status import SiteState
from pricedawn.store.tables.pages import PAGES

LOOK_EVERY = timedelta(days=30)
_LOOK_AFTER_A_FAILURE = timedelta(days=1)


def recognise_site(visit: Visit) -> None:
    """Put the site's platform in its record, unless what the record says is recent enough."""
    record = visit.record
    visit.client.robots(origin_of(visit.site.settings.url))  # robots.txt comes first on every night
    settings_unchanged = record.recognised_for == _settings_digest(visit)
    if settings_unchanged and record.look_on and visit.night.day < record.look_on <= visit.night.day + LOOK_EVERY:
        return
    found = visit.platform_client.recognise_without_home()
    if found:
        _remember(visit, found, LOOK_EVERY)
    elif settings_unchanged:
        _look_at_home_page(visit, earlier=record.recognition)
    else:
        _look_at_home_page(visit, earlier=None)


def _look_at_home_page(visit: Visit, earlier: Recognition | None) -> None:
    """Recognise the platform by the home page. If that page fails, what we knew earlier stands."""
    shop = visit.platform_client
    if not visit.client.allows(visit.site.settings.url):
        _remember(visit, earlier or shop.recognise(None), LOOK_EVERY)
        return
    try:
        answers = shop.get_home()
    except FetchFailed:
        _remember(visit, earlier or shop.recognise(None), _LOOK_AFTER_A_FAILURE)
        return
    except SiteStopped as stop:
        if stop.state in (SiteState.BOT_CHECK, SiteState.BLOCKED):  # a guarded home page must not end every night
            _remember(visit, earlier or shop.recognise(None), LOOK_EVERY)
        raise
    home = answers[-1]
    found = shop.recognise(home)
    if home.ok:
        _remember(visit, found, LOOK_EVERY)
        _count_as_read(visit, answers, has_list=bool(shop.first_steps(found)))
    elif home.status >= 500:
        _remember(visit, earlier or found, _LOOK_AFTER_A_FAILURE)
    else:
        _remember(visit, earlier or found, LOOK_EVERY)


def _remember(visit: Visit, found: Recognition, look_again_in: timedelta) -> None:
    visit.record = replace(
        visit.record,
        recognition=found,
        recognised_for=_settings_digest(visit),
        look_on=visit.night.day + look_again_in,
    )
    visit.heed_platform()


def _settings_digest(visit: Visit) -> str:
    """Sum up the settings that bear on the platform, so that a change to them makes us look again."""
    return digest(visit.site.settings.url, visit.site.settings.platform)


def _count_as_read(visit: Visit, answers: list[Response], *, has_list: bool) -> None:
    """Store the home page as read tonight. A sitemap may list it too, and no page is read twice in a day."""
    with_offers = not has_list and visit.platform_client.filter.wants(answers[-1].url)
    reader = PageReader(visit)
    with suppress(FetchFailed):
        visit.batch.put(PAGES, reader.take(answers, with_offers))
        reader.keep_as_category(home_address(visit), answers[-1])
