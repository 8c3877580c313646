"""Ask a shop for its home page and its platform's lists. This stores nothing, so a probe uses it too."""

import base64
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from pricedawn.discover.choice import PageFilter
from pricedawn.extract.page import read_page
from pricedawn.extract.tidy import tidied
from pricedawn.fetch.client import Client
from pricedawn.fetch.errors import FetchFailed
from pricedawn.fetch.limits import LIST, MAX_REDIRECTS, PAGE, Limits
from pricedawn.fetch.transport import Response
from pricedawn.jobs.context import Context
from pricedawn.model.address import Scope, host_of, origin_of
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.platform import Api, ListedProduct, Platform, Recognition, Step
from pricedawn.model.reading import PageHints
from pricedawn.platforms.lists import first_steps, read_reply
from pricedawn.platforms.recognition import platform_in_robots, recognise
from pricedawn.platforms.replies import ListPage, NotAList, Reply
from pricedawn.platforms.shopify import product_list as shopify
from pricedawn.settings.site import SiteSettings
from pricedawn.text.urls import clean_url

log = logging.getLogger(__name__)

_JSON = {"Accept": "application/json"}
_WOOCOMMERCE = (Api.WOOCOMMERCE_REST, Api.WOOCOMMERCE_STORE)
_KNOWN_BY_NAME = (Platform.SITEMAP, Platform.JUMPSELLER, Platform.SHOPIFY)  # their home page has no more to tell


@dataclass(frozen=True)
class PlatformClient:
    context: Context
    site: SiteSettings
    client: Client

    @cached_property
    def filter(self) -> PageFilter:
        return PageFilter(Scope.of(self.site.url), self.site.include, self.site.exclude)

    def known_without_home(self) -> Recognition | None:
        named = self.site.platform and Platform(self.site.platform)
        platform = named or platform_in_robots(self.client.robots(origin_of(self.site.url)).text)
        return Recognition(platform=platform, home=self.site.url) if platform in _KNOWN_BY_NAME else None

    def home(self) -> list[Response]:
        """Each answer on the way to the home page, as far as it stays on the site."""
        return self.follow(self.site.url)

    def recognise(self, home: Response | None) -> Recognition:
        robots, url = self.client.robots(origin_of(self.site.url)).text, home.url if home else self.site.url
        found = recognise(url, home.headers if home else {}, home.body if home else b"", robots)
        return replace(found, platform=Platform(self.site.platform or found.platform))

    def first_steps(self, shop: Recognition, usual_currency: str | None = None) -> list[Step]:
        currency = self.site.currency or shop.currency or usual_currency
        if shop.platform is Platform.VTEX:  # its search never names one, and pages are read on the same assumption
            currency = currency or self.context.settings.shop.currency
        has_key = shop.platform is Platform.WOOCOMMERCE and bool(self._key)
        return first_steps(shop, self.site.url, currency=currency, has_key=has_key)

    def take(self, step: Step) -> ListPage:
        """A step's reply, with only the products that are the site's and open to us. Raises FetchFailed."""
        response = self._on_host(step.url, with_key=step.api is Api.WOOCOMMERCE_REST)
        # The list can do without its currency step, if the currency is known otherwise.
        if not response.ok and not (step.kind == "currency" and step.currency):
            raise _failure(response)
        try:
            page = read_reply(step, Reply(response.url, response.headers, response.body, response.ok))
        except NotAList as error:
            raise FetchFailed("not_a_list", str(error)) from None
        if step.api in _WOOCOMMERCE and not self.site.prices_include_vat:
            page = replace(page, products=tuple(map(_net_as_expected, page.products)))
        steps = [(each, self._wanted(each.parents)) for each in page.steps]
        return replace(
            page,
            products=self._wanted(page.products),
            steps=tuple(replace(each, parents=parents) for each, parents in steps if parents or not each.parents),
        )

    def barcodes(self, api: Api, url: str, hints: PageHints) -> list[Listing]:
        """What a product's own address tells of its variants. Raises FetchFailed."""
        response = self._on_host(shopify.barcodes_url(url)) if api is Api.SHOPIFY else self.follow(url)[-1]
        if not response.ok:
            raise _failure(response)
        try:
            if api is Api.SHOPIFY:
                return shopify.read_barcodes(Reply(response.url, response.headers, response.body))
            return list(read_page(response.body, response.url, hints, response.headers.get("Content-Type")).listings)
        except Exception as error:  # one page never stops the others
            raise FetchFailed("parser", repr(error)) from error

    def follow(self, url: str) -> list[Response]:
        def may_go(target: str) -> bool:
            return self.filter.scope.holds(target) and not self.filter.excludes(target) and self.client.allows(target)

        return self._hops(url, may_go, lambda _: {}, PAGE)

    def _on_host(self, url: str, with_key: bool = False) -> Response:
        def ours(target: str) -> bool:
            return host_of(target) == self.filter.scope.host

        def headers(target: str) -> dict[str, str]:
            sent = with_key and self._key and target.startswith("https://") and ours(target)
            return {**_JSON, "Authorization": f"Basic {self._key}"} if sent else _JSON

        if not (address := clean_url(url)) or not ours(address):
            raise FetchFailed("off_site", "it is on another host")
        return self._hops(address, ours, headers, LIST)[-1]

    def _hops(
        self, url: str, may_go: Callable[[str], bool], headers: Callable[[str], dict[str, str]], limits: Limits
    ) -> list[Response]:
        hops = [self.client.get(url, headers(url), limits)]
        while hops[-1].is_redirect and len(hops) <= MAX_REDIRECTS:
            url = hops[-1].target()
            if any(hop.url == url for hop in hops) or not may_go(url):
                break
            hops.append(self.client.get(url, headers(url), limits))
        return hops

    def _wanted(self, products: tuple[ListedProduct, ...]) -> tuple[ListedProduct, ...]:
        return tuple(
            replace(product, url=url, listings=tidied(list(product.listings), url))
            for product in products
            if product.listings and (url := clean_url(product.url))
            if self.filter.wants(url) and self.client.allows(url)
        )

    @cached_property
    def _key(self) -> str | None:
        if not self.site.secret:
            return None
        key = (self.context.secrets.get(self.site.secret) or "").strip()
        if not self.site.url.startswith("https://"):
            cause = "a key is only sent over HTTPS"
        elif ":" not in key:
            cause = f'the secret {self.site.secret} should hold "CONSUMER_KEY:CONSUMER_SECRET"'
        else:
            return base64.b64encode(key.encode(errors="replace")).decode()
        log.warning("%s: read without its key, since %s.", self.site.url, cause)
        return None


def _net_as_expected(product: ListedProduct) -> ListedProduct:
    """WooCommerce's lists call a price conditional only when it lacks tax."""
    listings = (
        replace(each, doubts=tuple(doubt for doubt in each.doubts if doubt is not Doubt.CONDITIONAL))
        for each in product.listings
    )
    return replace(product, listings=tuple(listings))


def _failure(response: Response) -> FetchFailed:
    return FetchFailed(f"http_{response.status}", f"HTTP {response.status}")
