"""Keep a crawl to the site's version for our country."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from pricedawn.discover.countries import (
    EVERYWHERE,
    CountryMark,
    PageMarks,
    VersionChoice,
    choose_version,
    country_of,
    mark_in_address,
)
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Doubt, Listing, Withdrawal
from pricedawn.model.page import Page, SitemapEntry, page_key
from pricedawn.store.tables.offers import OFFERS

_PAGES_AT_ONCE = 1000

ListedEntries = Callable[[], Iterator[tuple[SitemapEntry, CountryMark | None]]]
"""Gives each listed page, with the mark of its sitemap."""


def wanted_country(visit: Visit) -> str | None:
    """Give the country whose version we look for. There is none if the site's address in the settings names one."""
    if mark_in_address(visit.site.settings.url):
        return None
    return visit.platform_client.country


class SiteVersions:
    """Tells the pages of the version that we read from those of other countries."""

    def __init__(self, visit: Visit, entries: ListedEntries, unread_sitemaps: Collection[CountryMark]) -> None:
        self._visit = visit
        self._entries = entries
        self._choice: VersionChoice | None = None
        home = wanted_country(visit)
        if not home:
            return
        scope = visit.site.scope
        pages = Counter(PageMarks.of(entry, mark) for entry, mark in entries() if scope.holds(entry.url))
        under_our_domain = scope.host.endswith(f".{home.lower()}")  # so its "/en-us/" is a translation
        may_be_abroad = under_our_domain or visit.site.settings.role == "supplier"
        self._choice = choose_version(pages, home, unread_sitemaps=unread_sitemaps, may_be_abroad=may_be_abroad)

    @property
    def none_for_us(self) -> bool:
        """Whether the site has versions for several countries, and none that could be ours."""
        return bool(self._choice and self._choice.none_for_us)

    @property
    def note(self) -> Problem | None:
        """Say which version is read, if the site names any country but ours."""
        choice = self._choice
        if not choice or not set(choice.countries) - {choice.home}:
            return None
        countries = ", ".join(choice.countries)
        if choice.has_ours:
            return Problem.of("country.ours_is_read", home=choice.home)
        if choice.none_for_us:
            return Problem.of("country.none_for_us", home=choice.home, countries=countries)
        if choice.left_out:
            return Problem.of("country.general_is_read", home=choice.home, countries=countries)
        return Problem.of("country.read_as_it_is", home=choice.home, countries=countries)

    def leaves_out(self, entry: SitemapEntry, sitemap_mark: CountryMark | None) -> bool:
        if not self._choice or not self._choice.left_out:
            return False
        return self._choice.leaves_out(PageMarks.of(entry, sitemap_mark))

    def foreign_keys(self, urls: Mapping[str, str], ours: Collection[str]) -> set[str]:
        """Give the keys of the addresses that are another country's. `ours` are the keys that our version lists."""
        unlisted = urls.keys() - ours
        if not unlisted or not self._choice or not self._choice.left_out - {EVERYWHERE}:
            return set()
        foreign = {key for key in unlisted if self.leaves_out(SitemapEntry(urls[key]), None)}
        listed_abroad = (page_key(entry.url) for entry, mark in self._entries() if self.leaves_out(entry, mark))
        return foreign | unlisted.intersection(listed_abroad)

    def retire_offers(self, pages: Sequence[Page]) -> None:
        """Withdraw the offers of these pages of other countries. Their history stays, and it is no sign of a fault."""
        store = self._visit.context.store
        for start in range(0, len(pages), _PAGES_AT_ONCE):
            some_pages = {page.key: page for page in pages[start : start + _PAGES_AT_ONCE]}
            ids = {offer_id for page in some_pages.values() for offer_id in page.offer_ids}
            retired = [
                replace(offer, withdrawn=Withdrawal.GONE, doubts=(*offer.doubts, Doubt.OTHER_COUNTRY))
                for offer in store.get_many(OFFERS, self._visit.site.key, ids).values()
                if offer.page in some_pages and not offer.retired_as_foreign
            ]
            self._visit.check_lease()
            store.put(OFFERS, retired)


def doubted_if_sent_abroad(visit: Visit, listings: list[Listing], *, asked: str, answered: str) -> list[Listing]:
    """Doubt a page's prices if a redirect took us to another country's version, as shops do by a visitor's address."""
    home = wanted_country(visit)
    asked_for = country_of(mark_in_address(asked), trust_bare=True)
    sent_to = country_of(mark_in_address(answered), trust_bare=bool(asked_for))
    if not home or not sent_to or sent_to in (home, asked_for):
        return listings
    return [replace(listing, doubts=(*listing.doubts, Doubt.OTHER_COUNTRY)) for listing in listings]
