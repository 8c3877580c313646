"""Read a site's sitemaps into the store, and list their pages from there."""

import heapq
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from pricedawn.discover.choice import sitemap_rank
from pricedawn.discover.sitemap import NotASitemap, Sitemap
from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.limits import SITEMAP
from pricedawn.fetch.transport import conditional_headers
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.address import digest, origin_of
from pricedawn.model.page import SitemapChunk, SitemapEntry, SitemapFile, page_key
from pricedawn.store.tables.pages import SITEMAP_CHUNKS, SITEMAPS
from pricedawn.text.urls import clean_url

MAX_SITEMAPS = 1000
MAX_DEPTH = 5
MAX_FAILED_SITEMAPS = 20
_CHUNK_BYTES = 200_000
_ENTRY_OVERHEAD = 100
# Threads gain nothing by parsing side by side. They would add up their memory, and stall every request in flight.
_PARSING = threading.Lock()


class SitemapWalk:
    """It keeps no cursor: a sitemap that was read tonight is walked again from the store."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._store = visit, visit.context.store
        self.files: list[SitemapFile] = []  # product sitemaps first
        self.complete = True

    def run(self) -> None:
        order = count()
        queue = [(sitemap_rank(url), next(order), url, 1) for url in self._roots()]
        heapq.heapify(queue)
        seen: set[str] = set()
        ranks: dict[str, int] = {}
        while queue:
            rank, _, url, depth = heapq.heappop(queue)
            if page_key(url) in seen:
                continue
            if len(seen) >= MAX_SITEMAPS or depth > MAX_DEPTH:
                self.complete = False
                continue
            seen.add(page_key(url))
            if file := self._file(url):
                self.files.append(file)
                ranks[file.url] = rank
                children = (entry.url for entry in self.entries(file) if entry.is_sitemap) if file.has_children else ()
                for child in heapq.nsmallest(MAX_SITEMAPS + 1, children, key=sitemap_rank):
                    heapq.heappush(queue, (sitemap_rank(child), next(order), child, depth + 1))
        self.files.sort(key=lambda file: ranks[file.url])

    def entries(self, file: SitemapFile) -> Iterator[SitemapEntry]:
        for name in _chunk_names(file.url, 0, len(file.chunk_digests)):
            if chunk := self._store.get(SITEMAP_CHUNKS, self._visit.site.key, name):
                yield from chunk.entries

    def forget_the_rest(self) -> None:
        """Delete the copies of sitemaps that the shop no longer names."""
        site, current = self._visit.site.key, {page_key(file.url) for file in self.files}
        for file in self._store.query(SITEMAPS, site):
            if page_key(file.url) not in current:
                self._store.delete(SITEMAPS, site, [page_key(file.url)])
                self._store.delete(SITEMAP_CHUNKS, site, _chunk_names(file.url, 0, len(file.chunk_digests)))

    def _roots(self) -> list[str]:
        settings = self._visit.site.settings
        origin = origin_of(settings.url)
        named = [clean_url(url, f"{origin}/") for url in self._visit.client.robots(origin).sitemaps]
        return [*settings.sitemap, *filter(None, named)] or [f"{origin}/sitemap.xml"]

    def _file(self, url: str) -> SitemapFile | None:
        """Tonight's copy, or the last one that we have if the shop gives none."""
        visit = self._visit
        file = self._store.get(SITEMAPS, visit.site.key, page_key(url))
        failed = visit.night.failed_sitemaps
        tried = len(failed) >= MAX_FAILED_SITEMAPS or any(str(note).startswith(f"{url}: ") for note in failed)
        if not (tried or (file and file.read_on >= visit.night.day)):
            try:
                file = self._fetch(url, file)
            except (FetchFailed, NotASitemap) as error:
                visit.night = replace(visit.night, failed_sitemaps=(*failed, f"{url}: {str(error) or 'not a sitemap'}"))
            if visit.save_is_due:
                visit.save()
        self.complete &= bool(file and file.whole and file.read_on >= visit.night.day)
        return file

    def _fetch(self, url: str, old: SitemapFile | None) -> SitemapFile:
        visit = self._visit
        headers = conditional_headers(old.validators if old else None)
        response = visit.client.get_anywhere(url, headers, SITEMAP)
        if response.file:
            with response.file, _PARSING:
                sitemap = Sitemap(response.file, response.url)
                file = self._keep(url, sitemap, old)
            whole = sitemap.whole and response.whole
            file = replace(file, whole=whole, validators=response.validators if whole and response.url == url else None)
        elif response.status == 304 and old:
            file = replace(old, read_on=visit.night.day)
        else:
            raise FetchFailed(f"http_{response.status}", f"HTTP {response.status}")
        self._store.put(SITEMAPS, [file])
        return file

    def _keep(self, url: str, entries: Iterable[SitemapEntry], old: SitemapFile | None) -> SitemapFile:
        """Write the chunks that changed."""
        self._visit.check_lease()
        site, before = self._visit.site.key, old.chunk_digests if old else ()
        digests: list[str] = []
        has_children = False
        for number, chunk in enumerate(_chunked(entries)):
            item = SitemapChunk(site, _chunk_names(url, number, number + 1)[0], chunk)
            digests.append(digest(SITEMAP_CHUNKS.encode(item).decode()))
            has_children = has_children or any(entry.is_sitemap for entry in chunk)
            if before[number : number + 1] != (digests[-1],):
                self._store.put(SITEMAP_CHUNKS, [item])
        self._store.delete(SITEMAP_CHUNKS, site, _chunk_names(url, len(digests), len(before)))
        day = self._visit.night.day
        return SitemapFile(site=site, url=url, read_on=day, chunk_digests=tuple(digests), has_children=has_children)


def _chunk_names(url: str, start: int, stop: int) -> list[str]:
    return [f"{page_key(url)}#{number:04}" for number in range(start, stop)]


def _chunked(entries: Iterable[SitemapEntry]) -> Iterator[tuple[SitemapEntry, ...]]:
    chunk: list[SitemapEntry] = []
    size = 0
    for entry in entries:
        chunk.append(entry)
        size += len(entry.url) + 6 * len(entry.title or "") + _ENTRY_OVERHEAD
        if size > _CHUNK_BYTES:
            yield tuple(chunk)
            chunk, size = [], 0
    if chunk:
        yield tuple(chunk)
