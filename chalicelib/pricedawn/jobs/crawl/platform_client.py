"""Ask a shop for its home page and its platform's lists. This stores nothing, so a probe uses it too."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from pricedawn.discover.choice import PageFilter
from pricedawn.extract.page import read_page
from pricedawn.extract.tidy import tidied
from pricedawn.fetch.client import Client
from pricedawn.fetch.errors import BadStatus, FetchFailed, ParserFailed
from pricedawn.fetch.limits import LIST, MAX_REDIRECTS, PAGE, Limits
from pricedawn.fetch.transport import Response
from pricedawn.jobs.context import Context
from pricedawn.language.problem import Problem
from pricedawn.model.address import Scope, host_of, origin_of
from pricedawn.model.offer import Doubt, Listing
from pricedawn.model.platform import Api, ListedProduct, Platform, Recognition, Step
from pricedawn.model.reading import PageHints, Reading
from pricedawn.platforms.description import KeyFormat, ShopToList
from pricedawn.platforms.recognition import recognise, recognise_without_home
from pricedawn.platforms.registry import description_of, list_api, platform_of_list
from pricedawn.platforms.replies import CURRENCY_STEP, ListPage, NotAList, Reply
from pricedawn.settings.site import SiteSettings
from pricedawn.text.urls import clean_url

log = logging.getLogger(__name__)

BEHIND_PASSWORD = "behind_password"  # the cause of a failure


class BehindPassword(FetchFailed):
    """A product's page asks for a password."""

    def __init__(self) -> None:
        super().__init__(BEHIND_PASSWORD, Problem.of("list.behind_password"))


@dataclass(frozen=True)
class PlatformClient:
    """Makes the requests that a platform's description calls for, through the site's client and under its manners."""

    context: Context
    site: SiteSettings
    client: Client
    _authorizations: dict[KeyFormat, str | None] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def filter(self) -> PageFilter:
        """Which addresses are the site's pages."""
        return PageFilter(Scope.of(self.site.url), self.site.include, self.site.exclude)

    @property
    def country(self) -> str | None:
        """The country whose prices we want at this site."""
        return self.site.country or self.context.settings.shop.home_country

    def country_headers(self, platform: Platform | None) -> dict[str, str]:
        """Give the headers that ask a shop of this platform for our country's prices. Most platforms have none."""
        headers_for = description_of(platform).country_headers
        if not headers_for or not self.country:
            return {}
        return headers_for(self.country)

    def page_hints(self, usual_currency: str | None) -> PageHints:
        """Give what the page reader should know of this site."""
        return self.site.page_hints(usual_currency, self.context.settings.shop.home_country)

    def recognise_without_home(self) -> Recognition | None:
        """Give the platform that the settings or robots.txt name. None if we need the home page."""
        return recognise_without_home(self.site.url, robots=self._robots_text(), named=self.site.platform)

    def recognise(self, home: Response | None) -> Recognition:
        """Tell the platform from the home page, or from the settings and robots.txt alone if we could not get it."""
        robots = self._robots_text()
        if home is None:
            return recognise(self.site.url, {}, b"", robots=robots, named=self.site.platform)
        return recognise(home.url, home.headers, home.body, robots=robots, named=self.site.platform)

    def get_home(self) -> list[Response]:
        """Ask for the home page. Give each answer on the way to it."""
        return self.get_page(self.site.url)

    def get_page(self, url: str, platform: Platform | None = None) -> list[Response]:
        """Ask for a page. Give each answer on the way to it, for as long as its redirects stay on the site."""

        def may_follow(target: str) -> bool:
            return self.filter.scope.holds(target) and not self.filter.excludes(target) and self.client.allows(target)

        headers = self.country_headers(platform)
        return self._get_with_redirects(url, may_follow=may_follow, headers_for=lambda _: headers, limits=PAGE)

    def get_product_page(self, platform: Platform | None, url: str) -> list[Response]:
        """Ask for a listed product's page, and give each answer on the way to it. Raises FetchFailed."""
        answers = self.get_page(url, platform)
        if not answers[-1].ok:
            raise BadStatus(answers[-1].status)
        answers[-1].check_age()
        password_form = description_of(platform).password_form
        if password_form and password_form.search(answers[-1].body):
            raise BehindPassword
        return answers

    def first_steps(self, shop: Recognition, usual_currency: str | None = None) -> list[Step]:
        """Give the first step of each of the shop's lists, the best first. A shop with no list has none."""
        platform = description_of(shop.platform)
        if not platform.first_steps:
            return []
        shop_to_list = ShopToList(
            site_url=self.site.url,
            recognition=shop,
            currency=self.site.currency or shop.currency or usual_currency,
            our_currency=self.context.settings.shop.currency,
            country=self.country,
            has_key=any(self._authorization(api.key) for api in platform.lists),
        )
        return platform.first_steps(shop_to_list)

    def take_step(self, step: Step) -> ListPage:
        """Make a step's request, and give what it lists of the site's own products. Raises FetchFailed."""
        api = list_api(step.api)
        response = self._get_from_api(step.url, self._authorization(api.key), platform=platform_of_list(step.api))
        may_fail = step.kind == CURRENCY_STEP and step.currency is not None  # we know the currency otherwise
        if not response.ok and not may_fail:
            raise BadStatus(response.status)
        if step.kind != CURRENCY_STEP:
            response.check_age()
        try:
            page = api.read(step, _as_reply(response))
        except NotAList as error:
            raise FetchFailed("not_a_list", error.problem) from None
        products = page.products
        if api.conditional_means_net and not self.site.prices_include_vat:
            products = tuple(_without_doubt(product, Doubt.CONDITIONAL) for product in products)
        return replace(page, products=self._wanted(products), steps=self._wanted_steps(page.steps))

    def get_barcodes(self, api: Api, product_url: str, hints: PageHints) -> list[Listing]:
        """Ask for one product of a list by itself, and give its variants with their barcodes. Raises FetchFailed."""
        request = list_api(api).barcode_request
        if not request:
            return listings_on(self.get_product_page(platform_of_list(api), product_url)[-1], hints)
        response = self._get_from_api(request.url_for(product_url), None, platform=platform_of_list(api))
        if not response.ok:
            raise BadStatus(response.status)
        try:
            return request.read(_as_reply(response))
        except Exception as error:  # one page never stops the others
            raise ParserFailed(error) from error

    def _robots_text(self) -> str:
        return self.client.robots(origin_of(self.site.url)).text

    def _get_from_api(self, url: str, authorization: str | None, *, platform: Platform) -> Response:
        """Ask for JSON, on the site's own host only. The key goes nowhere else, and only over HTTPS."""

        def is_on_our_host(target: str) -> bool:
            return host_of(target) == self.filter.scope.host

        def headers_for(target: str) -> dict[str, str]:
            headers = {"Accept": "application/json", **self.country_headers(platform)}
            if authorization and target.startswith("https://") and is_on_our_host(target):
                headers["Authorization"] = authorization
            return headers

        address = clean_url(url)
        if not address or not is_on_our_host(address):
            raise FetchFailed("off_site", Problem.of("list.other_host"))
        return self._get_with_redirects(address, may_follow=is_on_our_host, headers_for=headers_for, limits=LIST)[-1]

    def _get_with_redirects(
        self,
        url: str,
        *,
        may_follow: Callable[[str], bool],
        headers_for: Callable[[str], dict[str, str]],
        limits: Limits,
    ) -> list[Response]:
        """Give each answer in turn. The last is still a redirect if we may not follow it, or it goes in a circle."""
        answers = [self.client.get(url, headers_for(url), limits)]
        while answers[-1].is_redirect and len(answers) <= MAX_REDIRECTS:
            target = answers[-1].target()
            if any(answer.url == target for answer in answers) or not may_follow(target):
                break
            answers.append(self.client.get(target, headers_for(target), limits))
        return answers

    def _wanted(self, products: tuple[ListedProduct, ...]) -> tuple[ListedProduct, ...]:
        """Keep and tidy the products whose pages are the site's, and are open to us by robots.txt."""
        wanted = []
        for product in products:
            url = clean_url(product.url)
            if product.listings and url and self.filter.wants(url) and self.client.allows(url):
                wanted.append(replace(product, url=url, listings=tidied(list(product.listings), url)))
        return tuple(wanted)

    def _wanted_steps(self, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        """Drop the steps that ask only for the variations of products that we don't want."""
        wanted = []
        for step in steps:
            parents = self._wanted(step.parents)
            if parents or not step.parents:
                wanted.append(replace(step, parents=parents))
        return tuple(wanted)

    def _authorization(self, key_format: KeyFormat | None) -> str | None:
        """Give the header for the site's key, if the list takes one. It is made once, so that we warn only once."""
        if not key_format or not self.site.secret:
            return None
        if key_format not in self._authorizations:
            self._authorizations[key_format] = self._make_authorization(key_format, self.site.secret)
        return self._authorizations[key_format]

    def _make_authorization(self, key_format: KeyFormat, secret_name: str) -> str | None:
        """Make the header from the secret. None, with a warning, if we can't use it."""
        if not self.site.url.startswith("https://"):
            log.warning("%s: read without its key, since a key is only sent over HTTPS.", self.site.url)
            return None
        secret = self.context.secrets.get(secret_name) or ""
        authorization = key_format.authorization(secret.strip())
        if not authorization:
            message = '%s: read without its key, since the secret %s should hold "%s".'
            log.warning(message, self.site.url, secret_name, key_format.example)
        return authorization


def reading_of(response: Response, hints: PageHints) -> Reading:
    """Read the page that a shop answered with."""
    return read_page(response.body, response.url, hints, response.headers.get("Content-Type"))


def listings_on(response: Response, hints: PageHints) -> list[Listing]:
    """Give the listings on a product's page. Raises ParserFailed."""
    try:
        return list(reading_of(response, hints).listings)
    except Exception as error:  # one page never stops the others
        raise ParserFailed(error) from error


def _as_reply(response: Response) -> Reply:
    return Reply(url=response.url, headers=response.headers, body=response.body, ok=response.ok)


def _without_doubt(product: ListedProduct, dropped: Doubt) -> ListedProduct:
    listings = []
    for listing in product.listings:
        doubts = tuple(doubt for doubt in listing.doubts if doubt is not dropped)
        listings.append(replace(listing, doubts=doubts))
    return replace(product, listings=tuple(listings))
