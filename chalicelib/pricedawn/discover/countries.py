"""Which country an address is for, and which of a site's versions is the one for ours."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pricedawn.model.page import SitemapEntry

EVERYWHERE = "001"  # Unicode's code for the world: a version for all who have none of their own

# Not every code that exists, since "/tv/", "/cd/" and "/hi-fi/" are sections of a shop.
_LANGUAGE_CODES = (
    "bg ca cs da de el en es et eu fi fr gl he hr hu id it ja ko lt lv nb nl no pl pt ro ru sk sl sv th tr uk zh"
)
_COUNTRY_CODES = (
    "ad ae ar at au be bg bo br ca ch cl cn co cr cy cz de dk do ec ee eg es fi fr gb gr gt hk hn hr hu id ie il in it "
    "jp kr lt lu lv ma mt mx my ni nl no nz pa pe ph pl pr pt py ro ru sa se sg si sk sv th tr tw ua uk us uy ve vn za"
)
LANGUAGES = frozenset(_LANGUAGE_CODES.split())
_COUNTRIES = frozenset(_COUNTRY_CODES.split())
_MAYBE_LANGUAGES = LANGUAGES | {"ar", "br", "se", "dk", "cz", "gr", "jp", "cn", "kr", "ua"}  # as shops use them
_IN_QUERY = re.compile(r"[?&](?:country|country_?code|pais|ship_?to)=([a-z]{2})(?:&|$)")
_LOCALE_IN_QUERY = re.compile(r"[?&](?:locale|market|___store)=([a-z]{2})[-_]([a-z]{2})(?:&|$)")
_PAIR_IN_PATH = re.compile(r"(?:/[^/]+)??/([a-z]{2})[-_/]([a-z]{2})(?:/|$)")
_CODE_IN_PATH = re.compile(r"/([a-z]{2})(?:/|$)")
_PAIR_IN_FILE_NAME = re.compile(r"(?<![a-z])([a-z]{2})[-_]([a-z]{2})(?![a-z])")
_CODE_IN_FILE_NAME = re.compile(r"(?<![a-z])([a-z]{2})(?![a-z])")
_HREFLANG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?")


class CountryMark(NamedTuple):
    """A country's code in an address."""

    country: str
    bare: bool = False  # two letters alone, as in "/es/", which may be a language or a section


def mark_in_address(url: str) -> CountryMark | None:
    """Find the country in a prefix such as "/es-cl/", "/cl/es/" or "/cl/", or in a query such as "?country=CL"."""
    after_host = url.lower().partition("://")[2].partition("/")[2]
    path, separator, query = f"/{after_host}".partition("?")
    if query:
        named = _IN_QUERY.search(separator + query)
        if named:
            return CountryMark(_country(named[1]))
    pair = _LOCALE_IN_QUERY.search(separator + query) or _PAIR_IN_PATH.match(path)
    return _mark_of_pair(pair) or _mark_of_code(_CODE_IN_PATH.match(path))


def mark_of_sitemap(url: str) -> CountryMark | None:
    """Find the country in a sitemap's address, or in a file name such as "sitemap-es-cl.xml" or "products_cl.xml"."""
    name = url.lower().partition("?")[0].rpartition("/")[2]
    in_name = _mark_of_pair(_PAIR_IN_FILE_NAME.search(name)) or _mark_of_code(_CODE_IN_FILE_NAME.search(name))
    return mark_in_address(url) or in_name


def _mark_of_pair(pair: re.Match[str] | None) -> CountryMark | None:
    """Read a language and a country. The language comes first in "es-cl", and usually last in "cl/es"."""
    if not pair:
        return None
    readings = [(pair[1], pair[2]), (pair[2], pair[1])]
    if pair.string[pair.end(1)] == "/":
        readings.reverse()
    for language, country in readings:
        if language in LANGUAGES and country in _COUNTRIES:
            return CountryMark(_country(country))
    return None


def _mark_of_code(code: re.Match[str] | None) -> CountryMark | None:
    if code and code[1] in _COUNTRIES:
        return CountryMark(_country(code[1]), bare=True)
    return None


def _country(code: str) -> str:
    return code.upper().replace("UK", "GB")


def bare_codes_are_countries(marks: Iterable[CountryMark | None]) -> bool:
    """Whether there are several bare codes, of which one is no language: "/es/" with "/mx/", but not with "/fr/"."""
    codes = {mark.country.lower() for mark in marks if mark and mark.bare}
    return len(codes) > 1 and not codes <= _MAYBE_LANGUAGES


def country_of(mark: CountryMark | None, trust_bare: bool) -> str | None:
    if mark and (trust_bare or not mark.bare):
        return mark.country
    return None


class Alternates:
    """The versions of one page, by its hreflang links."""

    def __init__(self, links: Mapping[str, str]) -> None:
        """`links` has the addresses by tag, such as "es-CL"."""
        self._links_by_country: dict[str, list[str]] = {}
        languages = []
        for tag, link in links.items():
            parts = _HREFLANG.fullmatch(tag.lower())
            if parts:
                languages.append(parts[1])
            if tag.lower() == "x-default" or (parts and parts[2] and parts[2].isdecimal()):
                self._links_by_country.setdefault(EVERYWHERE, []).append(link)
            elif parts and parts[2]:
                self._links_by_country.setdefault(_country(parts[2]), []).append(link)
        # Shop programs tag a translation "es-ES" or "en-US" wherever the shop is.
        self.one_for_each_language = len(languages) == len(set(languages))

    def links_for(self, country: str | None) -> list[str]:
        return self._links_by_country.get(country or "", [])

    def country_of(self, link: str, home: str | None) -> str | None:
        """Give the country that this version is for. Of several, ours comes first, and then everywhere."""
        countries = [country for country, links in self._links_by_country.items() if link in links]
        return min(countries, key=lambda country: (country != home, country != EVERYWHERE), default=None)


class PageMarks(NamedTuple):
    """All that says which country a listed page is for."""

    by_hreflang: str | None
    maybe_translation: bool
    in_address: CountryMark | None
    of_sitemap: CountryMark | None

    @classmethod
    def of(cls, entry: SitemapEntry, of_sitemap: CountryMark | None = None) -> "PageMarks":
        return cls(entry.country, entry.maybe_translation, mark_in_address(entry.url), of_sitemap)

    def country(self, home: str, *, trust_bare: bool, trust_translations: bool) -> str | None:
        in_address = country_of(self.in_address, trust_bare)
        if in_address == home:
            return home
        by_hreflang = self.by_hreflang
        if self.maybe_translation and not trust_translations and by_hreflang != EVERYWHERE:
            by_hreflang = None
        return by_hreflang or in_address or country_of(self.of_sitemap, trust_bare)


@dataclass(frozen=True, kw_only=True)
class VersionChoice:
    """Which of a site's versions we read. The version None is that of the pages that name no country."""

    home: str
    left_out: frozenset[str | None]
    countries: tuple[str, ...]  # that the site's pages name
    trust_bare: bool
    has_ours: bool
    none_for_us: bool = False

    def leaves_out(self, marks: PageMarks) -> bool:
        return marks.country(self.home, trust_bare=self.trust_bare, trust_translations=self.has_ours) in self.left_out


def choose_version(
    pages: Counter[PageMarks], home: str, *, unread_sitemaps: Iterable[CountryMark], may_be_abroad: bool
) -> VersionChoice:
    """Choose ours, or else the one for everywhere, or else the only one.

    `may_be_abroad` is for a site whose prices we want even if it has no version for us.
    """
    unread = list(unread_sitemaps)
    trust_bare = bare_codes_are_countries([marks.in_address for marks in pages])
    trust_bare = trust_bare or bare_codes_are_countries([*unread, *(marks.of_sitemap for marks in pages)])
    has_ours = any(marks.country(home, trust_bare=trust_bare, trust_translations=True) == home for marks in pages)
    sizes: Counter[str | None] = Counter()
    for marks, count in pages.items():
        sizes[marks.country(home, trust_bare=trust_bare, trust_translations=has_ours)] += count
    countries = {country for country in sizes if country and country != EVERYWHERE} | {mark.country for mark in unread}

    left_out: set[str | None] = set(countries - {home})
    none_for_us = False
    if has_ours:
        left_out.add(EVERYWHERE)
        # Where our pages have a prefix, those without one are for the shop's own country, unless ours are just a few.
        prefixed = sum(count for marks, count in pages.items() if country_of(marks.in_address, trust_bare) == home)
        if prefixed * 2 >= sizes[None] and prefixed:
            left_out.add(None)
    elif may_be_abroad:
        left_out.clear()
    else:
        largest = max((sizes[country] for country in countries), default=0)
        has_a_general_version = (sizes[None] + sizes[EVERYWHERE]) * 2 >= largest
        if not has_a_general_version and len(countries) == 1:
            left_out.clear()
        elif not has_a_general_version:
            none_for_us = True
            left_out |= {None, EVERYWHERE}
    return VersionChoice(
        home=home,
        left_out=frozenset(left_out),
        countries=tuple(sorted(countries)),
        trust_bare=trust_bare,
        has_ours=has_ours,
        none_for_us=none_for_us,
    )
