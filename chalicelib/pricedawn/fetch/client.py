"""The one way to ask a shop for anything. It obeys robots.txt and refuses cart addresses, at every redirect too."""

from collections.abc import Mapping
from typing import Protocol

from pricedawn.fetch.errors import (
    BadStatus,
    CartAddress,
    FetchFailed,
    Forbidden,
    SiteStopped,
    TooManyRedirects,
    at_address,
)
from pricedawn.fetch.limits import MAX_REDIRECTS, PAGE, ROBOTS, Limits
from pricedawn.fetch.manners import PoliteRequester
from pricedawn.fetch.robots import Robots, robots_text
from pricedawn.fetch.transport import Response
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.status import SiteState
from pricedawn.text.cart_addresses import is_cart_address

_REQUEST_TIMEOUT = 408


class RobotsCache(Protocol):
    def fresh(self, origin: str) -> str | None:
        """Give the origin's robots.txt, if we have a copy that is recent enough to obey."""

    def keep(self, origin: str, text: str) -> None: ...


class Client:
    """For one site and one thread. Addresses must come from `clean_url`."""

    def __init__(self, requester: PoliteRequester, bot_name: str, cache: RobotsCache) -> None:
        self.requester = requester
        self._bot_name = bot_name
        self._cache = cache
        self._robots: dict[str, Robots | FetchFailed] = {}  # by origin: its rules, or why they can't be read
        self._origins_being_read: set[str] = set()

    def get(self, url: str, headers: Mapping[str, str] | None = None, limits: Limits = PAGE) -> Response:
        """Make one request. A redirect comes back as it is, since only the caller knows where it may lead."""
        self.check(url)
        return self.requester.get(url, headers or {}, limits)

    def get_anywhere(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        """Follow redirects, off the site too, under each host's manners. The headers go to the first step only."""
        for _ in range(MAX_REDIRECTS + 1):
            response = self.get(url, headers, limits)
            if not response.is_redirect:
                return response
            url = response.target()
            headers = {}
        raise TooManyRedirects

    def check(self, url: str) -> None:
        """Raise what `get` would, if this is an address that we may not ask for."""
        _refuse_cart_address(url)
        if not self.allows(url):
            raise Forbidden

    def allows(self, url: str) -> bool:
        """Tell whether robots.txt allows the address."""
        return self.robots(origin_of(url)).allows(url)

    def robots(self, origin: str) -> Robots:
        """Give the origin's rules, reading them the first time. If they can't be read, nothing there is asked for."""
        if origin not in self._robots:
            self._robots[origin] = self._load_robots(origin)
        found = self._robots[origin]
        if isinstance(found, Robots):
            return found
        problem = at_address(_robots_url(origin), found.problem)
        if host_of(origin) == self.requester.home:
            raise SiteStopped(SiteState.UNREACHABLE, problem)
        raise FetchFailed("robots_unreadable", problem)

    def _load_robots(self, origin: str) -> Robots | FetchFailed:
        text = self._cache.fresh(origin)
        if text is None:
            self._origins_being_read.add(origin)
            try:
                text = self._fetch_robots(origin)
            except FetchFailed as error:
                return error
            finally:
                self._origins_being_read.discard(origin)
        robots = Robots(text, self._bot_name)
        self.requester.hosts.set_crawl_delay(host_of(origin), origin, robots.delay)
        return robots

    def _fetch_robots(self, origin: str) -> str:
        """Ask for the origin's robots.txt, and cache it for each origin whose robots.txt led to it."""
        url = _robots_url(origin)
        served_for = {origin}
        for _ in range(MAX_REDIRECTS + 1):
            response = self.requester.get(url, {}, ROBOTS)
            if not response.is_redirect:
                text = _rules_in(response)
                for each in served_for:
                    self._cache.keep(each, text)
                return text
            url = response.target()
            target_origin = origin_of(url)
            if url == _robots_url(target_origin):
                served_for.add(target_origin)
            elif target_origin in served_for or target_origin in self._origins_being_read:
                _refuse_cart_address(url)  # its rules are the very ones that we are looking for
            else:
                self.check(url)
        raise TooManyRedirects


def _refuse_cart_address(url: str) -> None:
    if is_cart_address(url):
        raise CartAddress


def _robots_url(origin: str) -> str:
    return f"{origin}/robots.txt"


def _rules_in(response: Response) -> str:
    """Give the text of an answer to robots.txt. By RFC 9309 a 4xx means "no rules", and a 5xx "stay out"."""
    if response.ok:
        return robots_text(response.body, response.whole)
    if 400 <= response.status < 500 and response.status != _REQUEST_TIMEOUT:
        return ""
    raise BadStatus(response.status)
