"""A probe's requests: the way that a night would go, cut down to a sample."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from random import Random
from typing import TypeVar

from pricedawn.discover.cards import claim_of
from pricedawn.discover.categories import MIN_COMPARED_PAGES, requests_a_night
from pricedawn.discover.choice import sitemap_rank
from pricedawn.discover.sitemap import NotASitemap, Sitemap
from pricedawn.fetch.errors import BadStatus, FetchFailed, SiteStopped, at_address
from pricedawn.fetch.limits import SITEMAP
from pricedawn.fetch.transport import Response
from pricedawn.jobs.crawl import list_samples
from pricedawn.jobs.crawl.category_sample import sample_categories
from pricedawn.jobs.crawl.coverage import last_coverage
from pricedawn.jobs.crawl.no_price import UNIDENTIFIED, why_no_price
from pricedawn.jobs.crawl.planning import MAX_PAGES_A_SITE
from pricedawn.jobs.crawl.platform_client import PlatformClient, listings_on, reading_of
from pricedawn.jobs.crawl.sitemaps import in_one_language, named_sitemaps, usual_sitemaps
from pricedawn.jobs.offers.identity import with_codes
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.category import Card
from pricedawn.model.coverage import Coverage, PriceCount
from pricedawn.model.money import money_field
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.page import SitemapEntry, page_key, variant_urls
from pricedawn.model.platform import Api, ListedProduct, ListSample, Step
from pricedawn.model.probe import FROM_CATEGORIES, FROM_SITEMAP, NO_OFFERS, Probe, SampledOffer
from pricedawn.model.reading import PageKind
from pricedawn.model.site import Night, Phase, SiteRecord
from pricedawn.model.status import SiteState
from pricedawn.platforms.registry import list_api
from pricedawn.settings.site import SiteSettings

_MAX_LIST_STEPS = 4
_MAX_SITEMAPS = 8
_MAX_PRODUCTS = 8  # whose pages or barcodes we ask for
_MAX_CARDS_TO_CHECK = 2  # at a shop whose pages were sampled from its sitemap
_OFFERS_TO_SHOW = 5
_REQUESTS_BESIDE_A_LIST = 2  # such as robots.txt and the currency

_PAGE_KINDS = {
    PageKind.PRODUCT: Problem.of("probe.product_page"),
    PageKind.CATEGORY: Problem.of("probe.category_page"),
    PageKind.NOT_FOUND: Problem.of("probe.not_found_page"),
    PageKind.BOT_CHECK: Problem.of("probe.bot_check_page"),
    PageKind.NEEDS_JAVASCRIPT: Problem.of("probe.needs_javascript_page"),
    PageKind.OTHER: Problem.of("probe.other_page"),
}

_Member = TypeVar("_Member")


@dataclass
class _StartOfList:
    """What the first few steps of a list gave."""

    products: list[ListedProduct] = field(default_factory=list)
    announced: int | None = None
    counted: int = 0
    variation_requests: int = 0  # that the counted products need
    is_whole: bool = False


class Survey:
    """Samples a shop's list, or else its pages. It fills the result as it goes: time may run out at any request."""

    def __init__(self, shop: PlatformClient, result: Probe) -> None:
        self._shop = shop
        self._result = result
        self._hints = shop.page_hints(shop.context.settings.shop.currency)
        self._page_kinds: Counter[PageKind] = Counter()
        self._menus_are_forbidden = False
        self._page_failures: list[FetchFailed] = []
        self._checked_for_barcodes: list[Listing] = []
        self._shown_on: dict[str, list[Listing]] = {}  # by address: the pages that were read to check a list
        self._tried: dict[str, list[Listing]] = {}  # by address: the pages that were sampled
        self._prices = PriceCount()
        self._no_price_because: Problem | None = None
        self.listings: list[Listing] = []

    def run(self) -> None:
        """Make the requests. Raises whatever would stop a night, such as SiteStopped."""
        home = self._widen_to_the_shop()
        shop = self._shop
        self._result.robots_allows = shop.client.allows(shop.site.url)
        recognition = shop.recognise_without_home()
        if not recognition:
            with suppress(FetchFailed):
                home = home or shop.get_home()[-1]
            recognition = shop.recognise(home)
        self._result.platform = recognition.platform
        if home and home.is_redirect and host_of(home.target()) != host_of(home.url):
            raise SiteStopped(SiteState.MOVED, Problem.of("crawl.other_address", address=origin_of(home.target())))
        for step in shop.first_steps(recognition):
            if self._sample_list(step):
                return
            if self._result.list_agrees is False:
                break
        self._sample_pages(home)

    def sum_up(self) -> None:
        """Put what was seen of the offers in the result, however far `run` came."""
        checked = self._checked_for_barcodes
        self._result.offers_seen = len(self.listings)
        coverage = self._coverage()
        self._result.priced_pages = coverage.priced_pages
        self._result.unidentified_pages = coverage.unidentified_pages
        self._result.coverage = coverage.state.value
        self._result.samples = [_as_sample(listing) for listing in _evenly_spread(checked or self.listings)]
        if checked:
            with_barcode = [listing for listing in checked if listing.gtin]
            self._result.barcode_share = round(len(with_barcode) / len(checked), 2)

    def _coverage(self) -> Coverage:
        """Give the coverage of a night that got what this sample got."""
        record = SiteRecord(key="", name="", url=self._result.url)
        if not self._prices.priced_offers and not self._no_price_because:  # nothing was read
            return last_coverage(record)
        night = Night(
            day=self._shop.context.today,
            settings_digest="",
            phase=Phase.OVER,
            prices=self._prices,
            no_price_because=self._no_price_because,
        )
        return last_coverage(replace(record, night=night))

    def _count_prices(self, listings: Sequence[Listing], kind: PageKind = PageKind.PRODUCT) -> None:
        """Count one page, or one product of a list, as a night would."""
        priced = [listing for listing in listings if listing.price and Doubt.OTHER_COUNTRY not in listing.doubts]
        kept = [listing for listing in priced if listing.identifiable]
        self._prices += PriceCount(
            expected_offers=len(priced),
            priced_offers=len(kept),
            priced_pages=int(bool(kept)),
            unidentified_pages=int(bool(priced) and not kept),
        )
        if not kept:
            self._no_price_because = UNIDENTIFIED if priced else why_no_price(kind)

    def _widen_to_the_shop(self) -> Response | None:
        """If the address is a product's page, probe its whole shop: people paste the page that they are on.

        Any other page under a path is the home of a site of its own. We give it, so that it is not asked for twice.
        """
        shop = self._shop
        if self._result.site_name or not shop.filter.scope.prefix or not shop.client.allows(shop.site.url):
            return None
        try:
            page = shop.get_home()[-1]
        except FetchFailed:
            return None
        if not page.ok or not reading_of(page, self._hints).listings:
            return page
        self._result.url = origin_of(shop.site.url)
        self._shop = replace(shop, site=SiteSettings(url=self._result.url))
        return None

    def _sample_list(self, first_step: Step) -> bool:
        """Read the start of a list, and reckon what all of it would cost. False if a night would not use it."""
        result = self._result
        start = self._read_start_of_list(first_step)
        if not start.products:
            result.list_problem = result.list_problem or Problem.of("list.no_product")
            return False
        if not any(listing.price for product in start.products for listing in product.listings):
            result.list_problem = Problem.of("list.no_prices")
            return False
        api = list_api(first_step.api)
        product_count = start.announced or start.counted
        variation_requests = start.variation_requests * product_count / max(start.counted, 1)
        result.source = api.name
        result.robots_allows = True
        result.pages = product_count
        result.pages_exact = bool(start.announced) or start.is_whole
        result.list_requests = math.ceil(product_count / api.page_size + variation_requests) + _REQUESTS_BESIDE_A_LIST
        result.nightly_requests = result.list_requests
        result.full_pass_requests = result.list_requests
        self.listings = [listing for product in start.products for listing in product.listings]
        for product in start.products:
            self._count_prices(product.listings)
        if any(Doubt.OTHER_COUNTRY in listing.doubts for listing in self.listings):
            result.outcome = NO_OFFERS
            result.detail = Problem.of("list.other_country", country=self._shop.country)
            return True
        if not self._check_list(start.products):
            self._forget_list()
            return False
        if not api.lacks_barcodes:
            self._checked_for_barcodes = self.listings
            return True
        lacking = [product for product in start.products if _lacks_a_barcode(product)]
        result.full_pass_requests += round(product_count * len(lacking) / len(start.products))
        for product in _pick_some(start.products):
            self._checked_for_barcodes += self._with_barcodes(api.name, product)
        return True

    def _check_list(self, products: list[ListedProduct]) -> bool:
        """Compare a few of the list's products with their pages, as a night would. False if it is caught lying."""
        result = self._result
        possible = [list_samples.sample_of(product) for product in products]
        samples = _pick_some([sample for sample in possible if sample])
        while sample := list_samples.next_to_read(samples):
            samples[samples.index(sample)] = self._compare(sample)
        lie = list_samples.lie_in(samples)
        result.pages_compared = len(list_samples.agreeing(samples)) + len(list_samples.disagreeing(samples))
        if result.pages_compared:
            result.list_agrees = not lie
        if lie:
            result.list_problem = lie
        return not lie

    def _compare(self, sample: ListSample) -> ListSample:
        hints = self._shop.page_hints(sample.currency)
        shown = []
        with suppress(FetchFailed):
            answer = self._shop.get_product_page(self._result.platform, sample.url)[-1]
            if page_key(answer.url) == page_key(sample.url):
                shown = listings_on(answer, hints)
        self._shown_on[sample.url] = shown
        return list_samples.compared(sample, shown, net_expected=hints.net_expected)

    def _forget_list(self) -> None:
        self.listings = []
        self._prices = PriceCount()
        self._result.list_requests = None
        self._result.nightly_requests = None
        self._result.pages_exact = True

    def _read_start_of_list(self, first_step: Step) -> _StartOfList:
        """Take a list's steps until we have some products and the shop's count, or have taken enough."""
        start = _StartOfList()
        waiting = [first_step]
        for _ in range(_MAX_LIST_STEPS):
            if not waiting or (start.products and start.announced is not None):
                break
            step = waiting.pop()
            try:
                page = self._shop.take_step(step)
            except FetchFailed as error:
                self._result.list_problem = self._result.list_problem or at_address(step.url, error.problem)
                break
            waiting += page.steps
            start.products += page.products
            start.announced = start.announced or page.announced
            start.counted += page.counted
            if not step.parents:  # otherwise they are only further pages of the same variations
                start.variation_requests += len([following for following in page.steps if following.parents])
        start.is_whole = not waiting
        return start

    def _with_barcodes(self, api: Api, product: ListedProduct) -> list[Listing]:
        """Give a product's listings, with the barcodes that a night would add. Give no listing if asking fails."""
        if not _lacks_a_barcode(product):
            return list(product.listings)
        shown = self._shown_on.get(product.url)
        if shown is None or list_api(api).barcode_request:
            try:
                shown = self._shop.get_barcodes(api, product.url, self._hints)
            except FetchFailed:
                return []
        completed = {listing.variant_id: listing for listing in with_codes(product.listings, shown)}
        return [completed.get(listing.variant_id, listing) for listing in product.listings]

    def _sample_pages(self, home: Response | None) -> None:
        """Count the pages in the sitemaps, and read a few of those that are likeliest to be products."""
        result = self._result
        result.source = FROM_SITEMAP
        ranks, sitemap_problem = self._read_sitemaps()
        allowed = [url for url in ranks if self._shop.client.allows(url)]
        result.pages = len(allowed)
        result.full_pass_requests = len(allowed)
        if ranks:
            result.robots_allows = bool(allowed)
        if not result.robots_allows:
            raise SiteStopped(SiteState.FORBIDDEN, Problem.of("crawl.pages_forbidden"))
        if not allowed and self._sample_by_categories(home):
            return
        if not allowed and home:
            self._read_page(home)
        best_rank = min((ranks[url] for url in allowed), default=None)
        for url in _pick_some([url for url in allowed if ranks[url] == best_rank]):
            self._try_page(url)
        if not allowed or not self.listings:
            self._explain_no_offers(has_pages=bool(allowed), sitemap_problem=sitemap_problem)
            return
        products = round(
            sum(ranks[url] == best_rank for url in allowed) * self._prices.priced_pages / result.pages_tried
        )
        result.nightly_requests = products
        if products >= MIN_COMPARED_PAGES:
            cards = self._sample_cards(home)
            self._check_cards([card for card in cards if claim_of(card)][:_MAX_CARDS_TO_CHECK], products=products)

    def _sample_by_categories(self, home: Response | None) -> bool:
        """Sample a shop with no sitemap from the cards of its category pages. False if we find none."""
        result = self._result
        cards = self._sample_cards(home)
        if not cards:
            return False
        result.source = FROM_CATEGORIES
        result.pages = len(cards)
        result.pages_exact = False
        result.full_pass_requests = len(cards)
        result.nightly_requests = len(cards)
        self._check_cards(_pick_some(cards), products=len(cards))
        if not self.listings:
            self._explain_no_offers(has_pages=True, sitemap_problem=None)
        return True

    def _sample_cards(self, home: Response | None) -> list[Card]:
        """Give the cards of the home page and of a few categories, whose pages robots.txt allows."""
        shop = self._shop
        if not home and shop.client.allows(shop.site.url):
            with suppress(FetchFailed):
                home = shop.get_home()[-1]
        if not home or not home.ok:
            return []
        sample = sample_categories(shop, home, self._hints, self._result.platform)
        self._result.cards_a_page = sample.cards_a_page
        self._menus_are_forbidden = sample.has_forbidden_links
        return [card for card in sample.cards if shop.client.allows(card.url)]

    def _check_cards(self, cards: list[Card], *, products: int) -> None:
        """Compare the cards with their pages. If they agree, a night costs less than a request for each product."""
        result = self._result
        agreements = []
        for card in cards:
            shown = self._try_page(card.url)
            if claim_of(card) and len(shown) == 1 and shown[0].price:
                agreements.append(card.price == shown[0].price)
                result.cards_agree = all(agreements)
        if result.cards_agree:
            cards_a_page = result.cards_a_page
            result.nightly_requests = requests_a_night(products=products, compared=products, cards_a_page=cards_a_page)

    def _try_page(self, url: str) -> list[Listing]:
        """Read a page that may be a product's, unless it was tried already. Give its listings."""
        if url not in self._tried:
            self._tried[url] = []
            try:
                self._tried[url] = self._read_page(self._shop.get_page(url, self._result.platform)[-1])
            except FetchFailed as error:
                self._page_failures.append(error)
            self._result.pages_tried += 1
        return self._tried[url]

    def _read_page(self, response: Response) -> list[Listing]:
        if response.status != 200:
            self._page_failures.append(BadStatus(response.status))
            return []
        reading = reading_of(response, self._hints)
        self._page_kinds[reading.kind] += 1
        self._count_prices(reading.listings, reading.kind)
        self.listings += [listing for listing in reading.listings if listing.identifiable and listing.price]
        self._checked_for_barcodes = self.listings
        self._result.unseen_variants += reading.unseen_variants
        others = variant_urls(response.url, reading.variant_queries)
        self._result.variant_requests += sum(map(self._shop.client.allows, others))
        return list(reading.listings)

    def _explain_no_offers(self, *, has_pages: bool, sitemap_problem: Problem | None) -> None:
        """Say why a night would get no prices from the pages, in the result or by raising SiteStopped."""
        for failure in self._page_failures:
            if failure.status in (401, 403):
                raise SiteStopped(SiteState.BLOCKED, failure.problem)
        if self._page_kinds[PageKind.NEEDS_JAVASCRIPT]:
            self._result.outcome = PageKind.NEEDS_JAVASCRIPT.value
            return
        if not has_pages:
            cause = sitemap_problem or Problem.of("crawl.sitemaps_empty")
            if self._menus_are_forbidden:
                cause = Problem.of("crawl.one_and_more", one=cause, more=Problem.of("crawl.menus_forbidden"))
            raise SiteStopped(SiteState.NO_SITEMAP, cause)
        findings: Counter[StoredProblem] = Counter(_PAGE_KINDS[kind] for kind in self._page_kinds.elements())
        findings.update(failure.problem for failure in self._page_failures)
        self._result.outcome = NO_OFFERS
        self._result.detail = _counts_in_a_row(findings)

    def _read_sitemaps(self) -> tuple[dict[str, int], Problem | None]:
        """Read the likeliest sitemaps. Give the site's pages, each with its sitemap's rank, and the first problem."""
        named = named_sitemaps(self._shop)
        if named:
            return self._read_sitemaps_from(named)
        first_problem = None
        for url in usual_sitemaps(self._shop.site.url, self._result.platform):
            ranks, problem = self._read_sitemaps_from([url])
            if ranks or not problem:
                return ranks, problem
            first_problem = first_problem or problem
        return {}, first_problem

    def _read_sitemaps_from(self, first: list[str]) -> tuple[dict[str, int], Problem | None]:
        waiting = dict.fromkeys(first)  # a set that keeps its order
        read: set[str] = set()
        ranks: dict[str, int] = {}
        problem = None
        while waiting and len(read) < _MAX_SITEMAPS and len(ranks) < MAX_PAGES_A_SITE:
            url = min(waiting, key=sitemap_rank)
            rank = sitemap_rank(url)
            del waiting[url]
            read.add(url)
            children = []
            try:
                for entry in self._sitemap_entries(url):
                    if entry.is_sitemap and entry.url not in read:
                        children.append(entry.url)
                    elif not entry.is_sitemap and self._shop.filter.wants(entry.url):
                        ranks.setdefault(entry.url, rank)
            except (FetchFailed, NotASitemap) as error:
                problem = problem or at_address(url, error.problem)
            waiting |= dict.fromkeys(in_one_language(self._shop, children))
            self._result.pages = len(ranks)
            self._result.pages_exact = not waiting
        return ranks, problem

    def _sitemap_entries(self, url: str) -> Iterator[SitemapEntry]:
        response = self._shop.client.get_anywhere(url, {}, SITEMAP)
        if not response.file:
            raise BadStatus(response.status)
        with response.file:
            yield from Sitemap(response.file, response.url)


def _lacks_a_barcode(product: ListedProduct) -> bool:
    return not all(listing.gtin for listing in product.listings)


def _pick_some(members: list[_Member]) -> list[_Member]:
    """Pick a few at random, but the same ones on every probe."""
    return Random(0).sample(members, min(_MAX_PRODUCTS, len(members)))


def _evenly_spread(listings: list[Listing]) -> list[Listing]:
    stride = max(1, len(listings) // _OFFERS_TO_SHOW)
    return listings[::stride][:_OFFERS_TO_SHOW]


def _counts_in_a_row(findings: Counter[StoredProblem]) -> Problem:
    """Make a problem such as "6 category, 2 HTTP 404"."""
    counts = [Problem.of("probe.counted", count=count, finding=finding) for finding, count in findings.items()]
    row = counts[0]
    for count in counts[1:]:
        row = Problem.of("probe.in_a_row", earlier=row, last=count)
    return row


def _as_sample(listing: Listing) -> SampledOffer:
    """Give a listing's fields as plain JSON, without its long description."""
    sample: SampledOffer = {}
    for listing_field in fields(Listing):
        value = getattr(listing, listing_field.name)
        sample[listing_field.name] = None if value is None else str(value)
    del sample["description"]
    sample["price"] = money_field(listing.price, listing.currency)
    sample["was_price"] = money_field(listing.was_price, listing.currency)
    sample["doubts"] = [str(doubt) for doubt in listing.doubts]
    return sample
