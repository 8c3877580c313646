"""The one way to ask a shop for anything: robots.txt first, at every step of a redirect."""

from collections.abc import Mapping
from typing import Protocol

from pricedawn.fetch.errors import CartAddress, FetchFailed, Forbidden, SiteStopped
from pricedawn.fetch.limits import MAX_REDIRECTS, PAGE, ROBOTS, Limits
from pricedawn.fetch.robots import Robots, robots_text
from pricedawn.fetch.transport import Response
from pricedawn.fetch.turns import TurnTaker
from pricedawn.model.address import host_of, origin_of
from pricedawn.model.status import SiteState
from pricedawn.text.cart_addresses import is_cart_address


class RobotsCache(Protocol):
    def fresh(self, origin: str) -> str | None: ...

    def keep(self, origin: str, text: str) -> None: ...


class Client:
    """For one site and one thread. Addresses must come from `clean_url`."""

    def __init__(self, turns: TurnTaker, bot_name: str, cache: RobotsCache) -> None:
        self.turns = turns
        self._bot_name, self._cache = bot_name, cache
        self._robots: dict[str, Robots] = {}
        self._unreadable: dict[str, str] = {}
        self._being_read: set[str] = set()

    def get(self, url: str, headers: Mapping[str, str] | None = None, limits: Limits = PAGE) -> Response:
        """One step. A redirect comes back as it is, since only the caller knows where it may lead."""
        if is_cart_address(url):
            raise CartAddress
        if not self.allows(url):
            raise Forbidden
        return self.turns.get(url, headers or {}, limits)

    def get_anywhere(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        """Follow redirects, off the site too, under each host's manners. The headers go to the first step only."""
        for _ in range(MAX_REDIRECTS + 1):
            response = self.get(url, headers, limits)
            if not response.is_redirect:
                return response
            url, headers = response.target(), {}
        raise FetchFailed("too_many_redirects")

    def allows(self, url: str) -> bool:
        return self.robots(origin_of(url)).allows(url)

    def robots(self, origin: str) -> Robots:
        if origin not in self._robots and origin not in self._unreadable:
            self._load_robots(origin)
        if origin in self._robots:
            return self._robots[origin]
        detail = f"{origin}/robots.txt: {self._unreadable[origin]}"
        if host_of(origin) == self.turns.home:
            raise SiteStopped(SiteState.UNREACHABLE, detail)
        raise FetchFailed("robots_unreadable", detail)

    def _load_robots(self, origin: str) -> None:
        self._being_read.add(origin)
        try:
            text = self._cache.fresh(origin)
            robots = Robots(self._fetch_robots(origin) if text is None else text, self._bot_name)
        except FetchFailed as error:
            self._unreadable[origin] = str(error)
        else:
            self.turns.hosts.set_crawl_delay(host_of(origin), origin, robots.delay)
            self._robots[origin] = robots
        finally:
            self._being_read.discard(origin)

    def _fetch_robots(self, origin: str) -> str:
        url = f"{origin}/robots.txt"
        served_for = {origin}
        for _ in range(MAX_REDIRECTS + 1):
            response = self.turns.get(url, {}, ROBOTS)
            if not response.is_redirect:
                break
            url = response.target()
            if url == f"{origin_of(url)}/robots.txt":
                served_for.add(origin_of(url))
            elif origin_of(url) not in self._being_read | served_for and not self.allows(url):
                raise Forbidden
        else:
            raise FetchFailed("too_many_redirects")
        if not response.ok and (not 400 <= response.status < 500 or response.status == 408):
            raise FetchFailed("robots_unreadable", f"HTTP {response.status}")
        text = robots_text(response.body, response.whole) if response.ok else ""
        for each in served_for:
            self._cache.keep(each, text)
        return text
