"""The entries of a sitemap: XML, an index, RSS, Atom or plain text."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from html.entities import html5
from itertools import chain
from typing import IO

from pricedawn.discover.countries import Alternates
from pricedawn.discover.sitemap_text import BrokeOff, text_chunks
from pricedawn.discover.tags import Tag, tags, unescape
from pricedawn.language.problem import Problem
from pricedawn.model.address import is_web_address
from pricedawn.model.page import SitemapEntry
from pricedawn.text.address_marks import without_marks
from pricedawn.text.urls import MAX_URL_LENGTH, clean_url

MAX_ENTRIES = 200_000  # the standard says 50,000, and some shops ignore it
_MAX_TITLE_LENGTH = 150
_MAX_ALTERNATES = 500  # of one page
_RECORD_TAG_BY_ROOT = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "rdf": "item", "feed": "entry"}
_DATE_TAGS = ("lastmod", "updated", "pubdate", "published")
_LINK_ATTRIBUTE = re.compile(r"""\b(href|rel|hreflang)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Templates escape an address as HTML, and then perhaps as XML too. Without its semicolon, "&copy=2" is a parameter.
_HTML_ENTITY = re.compile(r"&(?:amp;)*(?:[a-zA-Z]{2,8}\d?|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_SITEMAP_NAME = re.compile(r"sitemap[^/]*\.xml(\.gz)?(\?|$)", re.IGNORECASE)


class NotASitemap(Exception):
    """The file is something else, such as an error page."""

    problem = Problem.of("sitemap.not_a_sitemap")

    def __str__(self) -> str:
        return str(self.problem)


class Sitemap:
    """Iterate once for the entries. After that, `problem` says why they are not all of them, or is None."""

    def __init__(self, file: IO[bytes], url: str, country: str | None = None) -> None:
        """With a `country`, a page's version for it is an entry too, even if only an hreflang link names it."""
        self._country = country
        self._file = file
        self._url = url
        self.problem: Problem | None = Problem.of("sitemap.broke_off")  # until its end is seen

    @property
    def whole(self) -> bool:
        """Whether the file was read to its end."""
        return self.problem is None

    def __iter__(self) -> Iterator[SitemapEntry]:
        try:
            for count, entry in enumerate(self._entries()):
                if count == MAX_ENTRIES:
                    self.problem = Problem.of("sitemap.too_many_entries", entries=MAX_ENTRIES)
                    return
                yield entry
        except BrokeOff as error:
            if not self.whole:  # damage after the closing tag loses nothing
                self.problem = error.problem

    def _entries(self) -> Iterator[SitemapEntry]:
        """Read the file as XML or as lines, by how it starts."""
        chunks = text_chunks(self._file, self._url)
        first_chunk = next((chunk for chunk in chunks if chunk.strip()), "")
        all_chunks = chain([first_chunk], chunks)
        if "<" in first_chunk[:4096] and not is_web_address(first_chunk.lstrip()):
            return self._entries_in_xml(tags(all_chunks))
        return self._entries_in_lines(all_chunks)

    def _entries_in_lines(self, chunks: Iterable[str]) -> Iterator[SitemapEntry]:
        unfinished_line = ""
        found_any = False
        for chunk in chain(chunks, ["\n"]):
            text = unfinished_line[: MAX_URL_LENGTH + 1] + chunk
            lines = text.replace("\r", "\n").split("\n")
            unfinished_line = lines.pop()
            for line in lines:
                if "://" not in line:
                    continue
                url = clean_url(line)
                if url:
                    found_any = True
                    yield SitemapEntry(without_marks(url), is_sitemap=bool(_SITEMAP_NAME.search(url)))
        if not found_any:
            raise NotASitemap
        self.problem = None

    def _entries_in_xml(self, stream: Iterator[Tag]) -> Iterator[SitemapEntry]:
        prefix, root_tag = _find_root(stream)
        record_tag = prefix + _RECORD_TAG_BY_ROOT[root_tag.rpartition(":")[2]]
        # Image and alternate-language links are under other prefixes, and are no pages.
        address_tag = prefix + ("loc" if record_tag.endswith(("url", "sitemap")) else "link")
        last_tag = f"/{root_tag}"
        tags_that_end_a_record = (record_tag, f"/{record_tag}", last_tag)  # a record may be left open
        fields: dict[str, str] | None = None  # of the record that we are in
        alternates: dict[str, str] = {}  # its links, by hreflang
        for spelling, attributes, text in stream:
            name = spelling.lower()
            if name in tags_that_end_a_record:
                if fields:
                    yield from self._with_versions(self._entry(fields, record_tag), alternates)
                alternates = {}
                fields = {"text": text} if name == record_tag else None
                if name == last_tag:
                    self.problem = None
            elif fields is None or name[0] == "/":
                continue
            elif "hreflang" in attributes and name != address_tag:
                _note_alternate(alternates, attributes)
            elif name == address_tag:
                link = _page_link(attributes, text)
                if link:
                    fields.setdefault("link", link)
            else:
                local_name = name.rpartition(":")[2]
                if local_name in _DATE_TAGS or local_name == "title":
                    fields.setdefault(local_name, text)

    def _with_versions(self, entry: SitemapEntry | None, links: dict[str, str]) -> Iterator[SitemapEntry]:
        """Give the entry with its country, and its version for ours if that is another page."""
        if not entry:
            return
        if not links:
            yield entry
            return
        urls = {tag: self._address(link) for tag, link in links.items()}
        alternates = Alternates({tag: url for tag, url in urls.items() if url})
        country = alternates.country_of(entry.url, self._country)
        yield replace(entry, country=country, maybe_translation=alternates.one_for_each_language)
        ours = alternates.links_for(self._country)
        if ours and country != self._country:
            yield SitemapEntry(ours[0], country=self._country, lastmod=entry.lastmod)

    def _address(self, link: str) -> str | None:
        """Give the clean address for a link as the file spells it, if it is one."""
        link = _HTML_ENTITY.sub(_character, unescape(link)).strip()
        if not link.startswith("/") and not is_web_address(link):
            return None
        url = clean_url(link, self._url)
        return url and without_marks(url)

    def _entry(self, fields: dict[str, str], record_tag: str) -> SitemapEntry | None:
        """Make an entry from a record's fields, if it has a usable address."""
        url = self._address(fields.get("link", fields["text"]))
        if not url:
            return None
        dates = (_parse_date(fields[name].strip()[:60]) for name in _DATE_TAGS if name in fields)
        title = " ".join(unescape(fields.get("title", "")).split())
        return SitemapEntry(
            url,
            lastmod=next(dates, None),
            title=title[:_MAX_TITLE_LENGTH] or None,
            is_sitemap=record_tag.endswith("sitemap") or bool(_SITEMAP_NAME.search(url)),
        )


def _character(entity: re.Match[str]) -> str:
    """Give the character for an entity, or the same text if HTML has no such entity."""
    name = entity[0].removesuffix(";").rpartition(";")[2].removeprefix("&") + ";"
    if name in html5 or name.startswith("#"):
        return html.unescape(f"&{name}")
    return entity[0]


def _find_root(stream: Iterator[Tag]) -> tuple[str, str]:
    """Skip to the root tag, and return the prefix of its records and its name. A PHP warning may come before it."""
    for spelling, _, _ in stream:
        name = spelling.lower()
        prefix, colon, local_name = name.rpartition(":")
        if local_name == "html":
            break
        if local_name not in _RECORD_TAG_BY_ROOT or name.startswith("/"):
            continue
        if local_name == "rdf":  # in RSS 1.0, only the root has the prefix
            return "", name
        return prefix + colon, name
    raise NotASitemap


def _page_link(attributes: str, text: str) -> str:
    """Return the address in a `loc` or `link` tag, or "" for an Atom link to something other than the page."""
    if not attributes:
        return text.strip()
    values = _link_attributes(attributes)
    if values.get("rel", "alternate") != "alternate":
        return ""
    return values.get("href", text.strip())


def _note_alternate(alternates: dict[str, str], attributes: str) -> None:
    values = _link_attributes(attributes)
    if "href" in values and len(alternates) < _MAX_ALTERNATES:
        alternates[values.get("hreflang", "")] = values["href"]


def _link_attributes(attributes: str) -> dict[str, str]:
    return {name: double or single for name, double, single in _LINK_ATTRIBUTE.findall(attributes)}


@lru_cache(maxsize=1024)
def _parse_date(text: str) -> datetime | None:
    """Read an ISO or an email-style date. One without a zone is in UTC."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None
