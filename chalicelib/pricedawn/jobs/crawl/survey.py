"""A probe's requests: the way that a night would go, cut down to a sample."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from random import Random

from pricedawn.discover.choice import sitemap_rank
from pricedawn.discover.sitemap import NotASitemap, Sitemap
from pricedawn.extract.page import read_page
from pricedawn.fetch.errors import FetchFailed, SiteStopped
from pricedawn.fetch.limits import SITEMAP
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl.planning import MAX_PAGES_A_SITE
from pricedawn.jobs.crawl.platform_client import PlatformClient
from pricedawn.jobs.offers.identity import with_codes
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.money import money_field
from pricedawn.model.offer import Listing
from pricedawn.model.page import SitemapEntry
from pricedawn.model.platform import Api, ListedProduct, Step
from pricedawn.model.probe import Probe
from pricedawn.model.reading import PageKind
from pricedawn.model.status import SiteState
from pricedawn.platforms.lists import LACKING_BARCODES, PAGE_SIZES
from pricedawn.settings.site import SiteSettings
from pricedawn.text.urls import clean_url

_LIST_STEPS, _SITEMAPS, _PAGES, _SAMPLES = 4, 8, 8, 5


class Survey:
    """It fills the result as it goes, since time may run out at any request."""

    def __init__(self, door: PlatformClient, result: Probe) -> None:
        self._door, self._result, site = door, result, door.site
        self._hints = site.page_hints(door.context.settings.shop.currency)
        self._kinds: Counter[str] = Counter()
        self._asked: list[Listing] = []  # those whose barcodes we looked for
        self.listings: list[Listing] = []

    def run(self) -> None:
        home = self._leave_a_products_page()
        door, result = self._door, self._result
        result.robots_allows = door.client.allows(door.site.url)
        if not (shop := door.known_without_home()):
            with suppress(FetchFailed):
                home = home or door.home()[-1]
            shop = door.recognise(home)
        result.platform = shop.platform.value
        if home and home.is_redirect and host_of(target := home.target()) != host_of(home.url):
            raise SiteStopped(SiteState.MOVED, origin_of(target))
        if not any(self._sample_list(step) for step in door.first_steps(shop)):
            self._sample_pages(home)

    def sum_up(self) -> None:
        result, asked = self._result, self._asked
        result.offers_seen = len(self.listings)
        result.samples = [_sample(each) for each in _spread(asked or self.listings, _SAMPLES)]
        result.barcode_share = round(sum(bool(each.gtin) for each in asked) / len(asked), 2) if asked else None

    def _leave_a_products_page(self) -> Response | None:
        """People paste the page that they are on, and mean its shop. Any other page is the home of a part of a host."""
        door = self._door
        if self._result.site or not door.filter.scope.prefix or not door.client.allows(door.site.url):
            return None
        try:
            page = door.home()[-1]
        except FetchFailed:
            return None
        if not (page.ok and read_page(page.body, page.url, self._hints, page.headers.get("Content-Type")).listings):
            return page
        self._result.url = origin_of(door.site.url)
        self._door = replace(door, site=SiteSettings(url=self._result.url))
        return None

    def _sample_list(self, first: Step) -> bool:
        result, steps, api = self._result, [first], first.api
        products: list[ListedProduct] = []
        announced, counted, extra, taken = None, 0, 0, 0
        while steps and taken < _LIST_STEPS and (not products or announced is None):
            step, taken = steps.pop(), taken + 1
            try:
                page = self._door.take(step)
            except FetchFailed as error:
                result.list_problem = result.list_problem or f"{step.url}: {error}"
                break
            products += page.products
            steps += page.steps
            extra += sum(bool(each.parents) for each in page.steps if each.url != step.url and not step.parents)
            announced, counted = announced or page.announced, counted + page.counted
        if not products:
            result.list_problem = result.list_problem or "the list has no product of this site"
            return False
        result.source, result.robots_allows = api.value, True
        result.pages, result.pages_exact = announced or counted, bool(announced) or not steps
        result.list_requests = math.ceil(result.pages / PAGE_SIZES[api] + extra * result.pages / max(counted, 1)) + 2
        self.listings = [each for product in products for each in product.listings]
        lacking = sum(not all(each.gtin for each in product.listings) for product in products) / len(products)
        result.full_pass_requests = result.list_requests + round(result.pages * lacking) * (api in LACKING_BARCODES)
        if api not in LACKING_BARCODES:
            self._asked = self.listings
        for product in Random(0).sample(products, min(_PAGES, len(products))) if api in LACKING_BARCODES else ():
            self._asked += self._with_barcodes(api, product)
        return True

    def _with_barcodes(self, api: Api, product: ListedProduct) -> list[Listing]:
        if all(each.gtin for each in product.listings):
            return list(product.listings)
        try:
            shown = self._door.barcodes(api, product.url, self._hints)
        except FetchFailed:
            return []
        gained = {each.variant_id: each for each in with_codes(product.listings, shown)}
        return [gained.get(each.variant_id, each) for each in product.listings]

    def _sample_pages(self, home: Response | None) -> None:
        result, client = self._result, self._door.client
        result.source = "sitemap"
        listed, problem = self._listed()
        best = sorted(listed, key=listed.__getitem__)
        allowed = [url for url in best if client.allows(url)]
        result.pages = result.full_pass_requests = len(allowed)
        result.robots_allows = bool(allowed) or (result.robots_allows and not listed)
        if not result.robots_allows:
            raise SiteStopped(SiteState.FORBIDDEN, "robots.txt forbids its pages")
        likeliest = [url for url in allowed if listed[url] == listed[allowed[0]]]
        if not allowed and home:
            self._read(home)
        for url in Random(0).sample(likeliest, min(_PAGES, len(likeliest))):
            result.pages_tried += 1
            try:
                self._read(self._door.follow(url)[-1])
            except FetchFailed as error:
                self._kinds[str(error)] += 1
        if not (allowed and self.listings):
            self._explain(bool(allowed), problem)

    def _explain(self, has_pages: bool, problem: str | None) -> None:
        result, kinds = self._result, self._kinds
        if kinds["HTTP 401"] or kinds["HTTP 403"]:
            raise SiteStopped(SiteState.BLOCKED, "HTTP 403" if kinds["HTTP 403"] else "HTTP 401")
        if kinds[PageKind.NEEDS_JAVASCRIPT]:
            result.outcome = PageKind.NEEDS_JAVASCRIPT.value
        elif not has_pages:
            raise SiteStopped(SiteState.NO_SITEMAP, problem or "its sitemaps list no page of this site")
        else:
            result.outcome = "no_offers"
            result.detail = ", ".join(f"{count} {kind.replace('_', ' ')}" for kind, count in (+kinds).items())

    def _read(self, response: Response) -> None:
        if response.status != 200:
            self._kinds[f"HTTP {response.status}"] += 1
            return
        reading = read_page(response.body, response.url, self._hints, response.headers.get("Content-Type"))
        self._kinds[reading.kind] += 1
        self.listings += [each for each in reading.listings if each.identifiable and each.price]
        self._asked = self.listings

    def _listed(self) -> tuple[dict[str, int], str | None]:
        """The site's pages, each with the rank of its sitemap, and what went wrong first."""
        door, origin = self._door, origin_of(self._door.site.url)
        named = (clean_url(url, f"{origin}/") for url in door.client.robots(origin).sitemaps)
        waiting = dict.fromkeys([*door.site.sitemap, *filter(None, named)] or [f"{origin}/sitemap.xml"])
        listed: dict[str, int] = {}
        read: set[str] = set()
        problem = None
        while waiting and len(read) < _SITEMAPS and len(listed) < MAX_PAGES_A_SITE:
            read.add(url := min(waiting, key=sitemap_rank))
            del waiting[url]
            rank = sitemap_rank(url)
            try:
                for entry in self._entries(url):
                    if entry.is_sitemap and entry.url not in read:
                        waiting[entry.url] = None
                    elif not entry.is_sitemap and door.filter.wants(entry.url):
                        listed.setdefault(entry.url, rank)
            except (FetchFailed, NotASitemap) as error:
                problem = problem or f"{url}: {str(error) or 'not a sitemap'}"
            self._result.pages, self._result.pages_exact = len(listed), not waiting
        return listed, problem

    def _entries(self, url: str) -> Iterator[SitemapEntry]:
        response = self._door.client.get_anywhere(url, {}, SITEMAP)
        if not response.file:
            raise FetchFailed(f"http_{response.status}", f"HTTP {response.status}")
        with response.file:
            yield from Sitemap(response.file, response.url)


def _spread(listings: list[Listing], count: int) -> list[Listing]:
    return listings[:: max(1, len(listings) // count)][:count]


def _sample(listing: Listing) -> dict[str, str | list[str] | None]:
    values = {field.name: getattr(listing, field.name) for field in fields(Listing) if field.name != "description"}
    plain: dict[str, str | list[str] | None] = {name: value and str(value) for name, value in values.items()}
    amounts = {name: money_field(values[name], listing.currency) for name in ("price", "was_price")}
    return {**plain, **amounts, "doubts": [str(doubt) for doubt in listing.doubts]}
