"""Read a site's sitemaps into the store, and list their pages from there."""

import heapq
import itertools
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from babel.languages import get_official_languages

from pricedawn.discover.choice import sitemap_rank
from pricedawn.discover.countries import CountryMark, bare_codes_are_countries, country_of, mark_of_sitemap
from pricedawn.discover.languages import language_in, translations
from pricedawn.discover.sitemap import NotASitemap, Sitemap
from pricedawn.fetch.errors import BadStatus, FetchFailed, at_address
from pricedawn.fetch.limits import SITEMAP
from pricedawn.fetch.transport import conditional_headers
from pricedawn.jobs.crawl.countries import SiteVersions, wanted_country
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import digest, host_of, origin_of
from pricedawn.model.clock import is_recent
from pricedawn.model.page import SitemapChunk, SitemapEntry, SitemapFile, page_key
from pricedawn.model.platform import Platform
from pricedawn.platforms.registry import description_of
from pricedawn.store.tables.pages import MAX_BYTES_A_CHARACTER, SITEMAP_CHUNKS, SITEMAPS
from pricedawn.text.address_marks import without_marks
from pricedawn.text.urls import clean_url

MAX_SITEMAPS = 1000
MAX_DEPTH = 5
MAX_FAILED_SITEMAPS = 20
_NOT_MODIFIED = 304
_FULL_READ_EVERY_DAYS = 7  # since some servers answer "not modified" whatever changed
_SEEK_EVERY_DAYS = 7  # a sitemap that a shop has never had
_CHUNK_BYTES = 200_000
_ENTRY_OVERHEAD_BYTES = 100
# Threads gain nothing by parsing side by side. They would add up their memory, and stall every request in flight.
_PARSING = threading.Lock()


def named_sitemaps(shop: PlatformClient) -> list[str]:
    """Give the sitemaps that the settings and robots.txt name."""
    origin = origin_of(shop.site.url)
    in_robots = [clean_url(url, f"{origin}/") for url in shop.client.robots(origin).sitemaps]
    return [*shop.site.sitemap, *in_one_language(shop, map(without_marks, filter(None, in_robots)))]


def usual_sitemaps(site_url: str, platform: Platform | None) -> list[str]:
    """Give the addresses to try where no sitemap is named, the platform's own first. One that answers is enough."""
    paths = (*description_of(platform).usual_sitemaps, "/sitemap.xml")
    return [origin_of(site_url) + path for path in paths]


def in_one_language(shop: PlatformClient, sitemaps: Iterable[str]) -> list[str]:
    """Leave out the sitemaps that are translations of another, unless the user's patterns may choose a language."""
    sitemaps = list(sitemaps)
    site = shop.site
    if site.include or any(language_in(f"https://host/{pattern}") for pattern in site.exclude):
        return sitemaps
    of_country = get_official_languages(shop.country or "", de_facto=True) if len(sitemaps) > 1 else ()
    of_address = filter(None, [language_in(site.url)])
    skipped = translations(sitemaps, [*of_address, *of_country, None, shop.context.settings.shop.language])
    return [url for url in sitemaps if url not in skipped]


class _QueuedSitemap(NamedTuple):
    """It sorts by rank, so that product sitemaps are read first, and then in the order in which they were found."""

    rank: int
    found_as: int
    url: str
    depth: int
    mark: CountryMark | None  # its own, or that of the index that names it


class SitemapWalk:
    """Visits a site's sitemaps and those that they name.

    It keeps no cursor. A later worker walks them all again, and takes from the store those that were read tonight.
    """

    def __init__(self, visit: Visit) -> None:
        self.complete = True  # every sitemap was read tonight, to its end
        self._visit = visit
        self._store = visit.context.store
        self._site = visit.site.key
        self._files: list[SitemapFile] = []
        self._country = wanted_country(visit)
        self._marks: dict[str, CountryMark | None] = {}  # of the files, by address
        self._foreign: dict[str, CountryMark] = {}  # sitemaps of other countries, which are not asked for
        self._queue: list[_QueuedSitemap] = []
        self._numbers = itertools.count()

    def run(self) -> None:
        """Bring the stored copy of each sitemap up to date."""
        shop = self._visit.platform_client
        named = named_sitemaps(shop)
        if not named and self._was_sought_lately():
            self.complete = False
            return
        self._enqueue(named or [self._usual_sitemap()], depth=1, inherited=None)
        seen: set[str] = set()
        ranks: dict[str, int] = {}
        while self._queue:
            queued = heapq.heappop(self._queue)
            key = page_key(queued.url)
            if key in seen:
                continue
            if len(seen) >= MAX_SITEMAPS or queued.depth > MAX_DEPTH:
                self.complete = False
                continue
            seen.add(key)
            file = self._latest_copy(queued.url)
            if not (file and file.whole and self._is_tonights(file)):
                self.complete = False
            if file:
                self._files.append(file)
                ranks[file.url] = queued.rank
                self._marks[file.url] = queued.mark
                children = in_one_language(shop, self._children(file))
                self._enqueue(children, depth=queued.depth + 1, inherited=queued.mark)
        self._files.sort(key=lambda file: ranks[file.url])

    def _was_sought_lately(self) -> bool:
        """Tell whether the usual addresses had no sitemap on a recent night, at a shop whose cards serve instead."""
        visit = self._visit
        trust = visit.record.card_trust
        if not trust.finds_products or trust.sitemap_sought_on == visit.night.day:
            return False
        return is_recent(trust.sitemap_sought_on, visit.night.day, days=_SEEK_EVERY_DAYS)

    def _usual_sitemap(self) -> str:
        """Try the usual addresses, from the one that answered last time, and give the first that has a sitemap."""
        visit = self._visit
        urls = usual_sitemaps(visit.site.settings.url, visit.record.platform)
        stored = self._store.get_many(SITEMAPS, self._site, map(page_key, urls))
        urls.sort(key=lambda url: page_key(url) not in stored)
        for url in urls:
            file = self._latest_copy(url)
            if file and self._is_tonights(file):
                visit.night = replace(visit.night, failed_sitemaps=self._failures_except(urls))
                return url
        if not stored:
            trust = replace(visit.record.card_trust, sitemap_sought_on=visit.night.day)
            visit.record = replace(visit.record, card_trust=trust)
        return urls[0]

    def _failures_except(self, urls: list[str]) -> tuple[StoredProblem, ...]:
        failures = self._visit.night.failed_sitemaps
        return tuple(failure for failure in failures if _failed_url(failure) not in urls)

    @cached_property
    def versions(self) -> SiteVersions:
        """Which country's pages we read. It is known once the walk has run."""
        return SiteVersions(self._visit, self._pages_of_every_country, self._foreign.values())

    def pages(self) -> Iterator[SitemapEntry]:
        """Yield the pages that the sitemaps list for our country, those of product sitemaps first."""
        for file in self._files:
            for entry in self._entries(file):
                if not entry.is_sitemap and not self.versions.leaves_out(entry, self._marks[file.url]):
                    yield entry

    def _pages_of_every_country(self) -> Iterator[tuple[SitemapEntry, CountryMark | None]]:
        """Yield each page with its sitemap's mark. Old copies of other countries' sitemaps tell which were theirs."""
        for file in (*self._files, *self._old_foreign_copies):
            for entry in self._entries(file):
                if not entry.is_sitemap:
                    yield entry, self._marks[file.url]

    @cached_property
    def _old_foreign_copies(self) -> list[SitemapFile]:
        """Give what we stored of other countries' sitemaps, and of those that they name."""
        copies: dict[str, SitemapFile] = {}
        waiting = list(self._foreign.items())
        while waiting and len(copies) < MAX_SITEMAPS:
            url, mark = waiting.pop()
            file = self._store.get(SITEMAPS, self._site, page_key(url))
            if file and file.url not in copies and file not in self._files:
                copies[file.url] = file
                self._marks[file.url] = mark
                waiting += [(child, mark) for child in self._children(file)]
        return list(copies.values())

    def forget_unnamed_sitemaps(self) -> None:
        """Delete the copies of sitemaps that the shop no longer names."""
        named = {page_key(file.url) for file in (*self._files, *self._old_foreign_copies)}
        for file in self._store.query(SITEMAPS, self._site):
            key = page_key(file.url)
            if key not in named:
                self._store.delete(SITEMAPS, self._site, [key])
                self._store.delete(SITEMAP_CHUNKS, self._site, _chunk_names(file))

    def _enqueue(self, urls: Iterable[str], *, depth: int, inherited: CountryMark | None) -> None:
        """Queue the sitemaps. If one of them is for our country, those for others are left out."""
        marks = {url: mark_of_sitemap(url) for url in urls}
        trust_bare = bare_codes_are_countries(marks.values())
        on_this_host = [mark for url, mark in marks.items() if host_of(url) == self._visit.site.scope.host]
        has_ours = self._country and any(country_of(mark, trust_bare) == self._country for mark in on_this_host)
        for url, mark in marks.items():
            if has_ours and mark and country_of(mark, trust_bare) not in (None, self._country):
                self._foreign[url] = mark
                continue
            queued = _QueuedSitemap(
                rank=sitemap_rank(url), found_as=next(self._numbers), url=url, depth=depth, mark=mark or inherited
            )
            heapq.heappush(self._queue, queued)

    def _children(self, file: SitemapFile) -> list[str]:
        """Give the best of the sitemaps that this one names: one more than we read, so that the walk sees its limit."""
        if not file.has_children:
            return []
        urls = (entry.url for entry in self._entries(file) if entry.is_sitemap)
        return heapq.nsmallest(MAX_SITEMAPS + 1, urls, key=sitemap_rank)

    def _entries(self, file: SitemapFile) -> Iterator[SitemapEntry]:
        for name in _chunk_names(file):
            chunk = self._store.get(SITEMAP_CHUNKS, self._site, name)
            if chunk:
                yield from chunk.entries

    def _is_tonights(self, file: SitemapFile) -> bool:
        return file.read_on == self._visit.night.day

    def _latest_copy(self, url: str) -> SitemapFile | None:
        """Give tonight's copy of the sitemap, or the last one that we have if the shop gives none."""
        visit = self._visit
        file = self._store.get(SITEMAPS, self._site, page_key(url))
        if (file and self._is_tonights(file)) or self._gave_up_on(url):
            return file
        try:
            file = self._fetch(url, file)
        except (FetchFailed, NotASitemap) as error:
            failures = (*visit.night.failed_sitemaps, at_address(url, error.problem))
            visit.night = replace(visit.night, failed_sitemaps=failures)
        else:
            self._store.put(SITEMAPS, [file])
        if visit.save_is_due:
            visit.save()
        return file

    def _gave_up_on(self, url: str) -> bool:
        """Tell whether this sitemap has already failed tonight, or so many others have that we ask for no more."""
        failures = self._visit.night.failed_sitemaps
        return url in map(_failed_url, failures) or len(failures) >= MAX_FAILED_SITEMAPS

    def _may_reuse(self, file: SitemapFile) -> bool:
        """Whether "not modified" would do: the copy is recent, and was read for the same country."""
        was_read_lately = is_recent(file.read_in_full_on, self._visit.night.day, days=_FULL_READ_EVERY_DAYS)
        return was_read_lately and file.read_for == self._country

    def _fetch(self, url: str, old: SitemapFile | None) -> SitemapFile:
        headers = conditional_headers(old.validators if old and self._may_reuse(old) else None)
        response = self._visit.client.get_anywhere(url, headers, SITEMAP)
        if old and response.status == _NOT_MODIFIED:
            return replace(old, read_on=self._visit.night.day)
        if not response.file:
            raise BadStatus(response.status)
        with response.file, _PARSING:
            sitemap = Sitemap(response.file, response.url, self._country)
            file = self._store_entries(url, sitemap, old)
        if not (sitemap.whole and response.whole):
            return replace(file, whole=False)
        if response.url != url:  # validators go only to the first step of a redirect, and these are another's
            return replace(file, whole=True)
        return replace(file, whole=True, validators=response.validators)

    def _store_entries(self, url: str, entries: Iterable[SitemapEntry], old: SitemapFile | None) -> SitemapFile:
        """Write the chunks that changed, delete those that are left over, and give the file that names the rest."""
        self._visit.check_lease()
        old_digests = dict(enumerate(old.chunk_digests)) if old else {}
        digests: list[str] = []
        has_children = False
        for number, chunk_entries in enumerate(_in_chunks(entries)):
            chunk = SitemapChunk(self._site, _chunk_name(url, number), chunk_entries)
            chunk_digest = digest(SITEMAP_CHUNKS.encode(chunk).decode())
            if chunk_digest != old_digests.get(number):
                self._store.put(SITEMAP_CHUNKS, [chunk])
            digests.append(chunk_digest)
            has_children = has_children or any(entry.is_sitemap for entry in chunk_entries)
        left_over = [_chunk_name(url, number) for number in range(len(digests), len(old_digests))]
        self._store.delete(SITEMAP_CHUNKS, self._site, left_over)
        return SitemapFile(
            site=self._site,
            url=url,
            read_on=self._visit.night.day,
            read_in_full_on=self._visit.night.day,
            read_for=self._country,
            chunk_digests=tuple(digests),
            has_children=has_children,
        )


def _failed_url(failure: StoredProblem) -> object:
    return failure.values.get("url") if isinstance(failure, Problem) else None


def _chunk_name(url: str, number: int) -> str:
    return f"{page_key(url)}#{number:04}"


def _chunk_names(file: SitemapFile) -> list[str]:
    return [_chunk_name(file.url, number) for number in range(len(file.chunk_digests))]


def _in_chunks(entries: Iterable[SitemapEntry]) -> Iterator[tuple[SitemapEntry, ...]]:
    """Group the entries, so that each group fits in one item of the store."""
    chunk: list[SitemapEntry] = []
    size = 0
    for entry in entries:
        chunk.append(entry)
        size += len(entry.url) + MAX_BYTES_A_CHARACTER * len(entry.title or "") + _ENTRY_OVERHEAD_BYTES
        if size > _CHUNK_BYTES:
            yield tuple(chunk)
            chunk = []
            size = 0
    if chunk:
        yield tuple(chunk)
