"""The entries of a sitemap: XML, an index, RSS, Atom or plain text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import chain
from typing import IO

from pricedawn.discover.sitemap_text import BrokeOff, text_chunks
from pricedawn.discover.tags import Tag, tags, unescape
from pricedawn.model.page import SitemapEntry
from pricedawn.text.urls import MAX_URL_LENGTH, clean_url

MAX_ENTRIES = 200_000  # the standard says 50,000, and some shops pay it no heed
_MAX_TITLE_LENGTH = 150
_RECORDS = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}
_DATES = ("lastmod", "updated", "pubdate", "published")
_ATTRIBUTE = re.compile(r"""\b(href|rel)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.xml(\.gz)?(\?|$)", re.IGNORECASE)


class NotASitemap(Exception):
    pass


class Sitemap:
    """Iterate once for the entries. After that, `whole` says whether they are all that the file was meant to hold."""

    def __init__(self, file: IO[bytes], url: str) -> None:
        self._file, self._url = file, url
        self.whole = False

    def __iter__(self) -> Iterator[SitemapEntry]:
        with suppress(BrokeOff):
            chunks = text_chunks(self._file)
            start = next((chunk for chunk in chunks if chunk.strip()), "")
            is_xml = "<" in start[:4096] and not start.lstrip().startswith("http")
            rest = chain([start], chunks)
            for count, entry in enumerate(self._from_xml(tags(rest)) if is_xml else self._from_lines(rest)):
                if count == MAX_ENTRIES:
                    return
                yield entry

    def _from_lines(self, chunks: Iterable[str]) -> Iterator[SitemapEntry]:
        pending, found = "", False
        for chunk in chain(chunks, ["\n"]):
            *lines, pending = (pending[: MAX_URL_LENGTH + 1] + chunk).replace("\r", "\n").split("\n")
            for url in filter(None, (clean_url(line) for line in lines if "://" in line)):
                found = True
                yield SitemapEntry(url, is_sitemap=bool(_SITEMAP_NAME.search(url)))
        if not found:
            raise NotASitemap
        self.whole = True

    def _from_xml(self, stream: Iterator[Tag]) -> Iterator[SitemapEntry]:
        prefix, root = _root(stream)
        record = prefix + _RECORDS[root.rpartition(":")[2]]
        # Image and alternate-language links are under other prefixes, and are no pages.
        address = prefix + ("loc" if record.endswith(("url", "sitemap")) else "link")
        closers, end = (record, f"/{record}"), f"/{root}"
        fields: dict[str, str] | None = None
        for spelling, attributes, text in stream:
            name = spelling.lower()
            if name in closers or name == end:
                if fields and (entry := self._entry(fields, record)):
                    yield entry
                fields = {"": text} if name == record else None
                self.whole = self.whole or name == end
            elif fields is None or name[0] == "/":
                continue
            elif name == address:
                if link := _link(attributes, text):
                    fields.setdefault("link", link)
            elif (local := name.rpartition(":")[2]) in _DATES or local == "title":
                fields.setdefault(local, text)

    def _entry(self, fields: dict[str, str], record: str) -> SitemapEntry | None:
        link = unescape(fields.get("link", fields[""])).strip()
        if not link.startswith(("/", "http", "HTTP")) or not (url := clean_url(link, self._url)):
            return None
        return SitemapEntry(
            url,
            lastmod=next((_instant(fields[name].strip()[:60]) for name in _DATES if name in fields), None),
            title=" ".join(unescape(fields.get("title", "")).split())[:_MAX_TITLE_LENGTH] or None,
            is_sitemap=record.endswith("sitemap") or bool(_SITEMAP_NAME.search(url)),
        )


def _root(stream: Iterator[Tag]) -> tuple[str, str]:
    """The prefix of the records, and the root's name. A PHP warning may come before it."""
    for name, _, _ in stream:
        prefix, colon, local = name.lower().rpartition(":")
        if local == "html":
            break
        if local in _RECORDS and not name.startswith("/"):
            return "" if local == "rdf" else prefix + colon, name.lower()
    raise NotASitemap


def _link(attributes: str, text: str) -> str:
    if not attributes:
        return text.strip()
    values = {name: double or single for name, double, single in _ATTRIBUTE.findall(attributes)}
    return values.get("href", text.strip()) if values.get("rel", "alternate") == "alternate" else ""


@lru_cache(maxsize=1024)
def _instant(text: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None
