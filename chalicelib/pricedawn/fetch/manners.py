"""Make single requests under a host's manners: one identity, one at a time, paced, and heeding every refusal."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pricedawn.fetch.errors import (
    FetchFailed,
    PrivateAddress,
    Refused,
    SiteStopped,
    StaleConnection,
)
from pricedawn.fetch.limits import Limits
from pricedawn.fetch.pace import after_refusal
from pricedawn.fetch.transport import Response, Transport
from pricedawn.language.problem import Problem
from pricedawn.model.address import host_of
from pricedawn.model.clock import Clock
from pricedawn.model.frozen import replace
from pricedawn.model.host import Pace
from pricedawn.model.status import SiteState
from pricedawn.text.bot_check import is_bot_check

MAX_DENIALS_IN_A_ROW = 5
MAX_REFUSALS_IN_A_ROW = 3
DENIALS = (401, 403)
_SHOPIFY_SECURITY_REJECTION = 430
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Turn(Protocol):
    """The sole right to ask a host for something, now."""

    pace: Pace
    setting: float  # the delay that the settings ask for, in seconds

    def save(self) -> None:
        """Store the pace."""


class Hosts(Protocol):
    def turn(self, host: str) -> AbstractContextManager[Turn]:
        """Wait until the host may be asked."""

    def set_crawl_delay(self, host: str, origin: str, delay: float) -> None:
        """Remember the delay that the origin's robots.txt asks for."""


@dataclass(kw_only=True)
class Tally:
    """A site's requests so far tonight. A refusal says "too fast" (429), and a denial "not you" (401 or 403)."""

    requests: int = 0
    refusals: int = 0
    denials_in_a_row: int = 0
    refusals_in_a_row: int = 0


class PoliteRequester:
    """Makes one site's requests. `home` is the site's own host, and trouble with it stops the site.

    Trouble with another host, such as a CDN, fails only the addresses that are there.
    """

    def __init__(
        self,
        *,
        home: str,
        user_agent: str,
        transport: Transport,
        hosts: Hosts,
        clock: Clock,
        tally: Tally,
        sign: Callable[[str, datetime], dict[str, str]] | None = None,
    ) -> None:
        self.home = home
        self.hosts = hosts
        self.tally = tally
        self._user_agent = user_agent
        self._transport = transport
        self._clock = clock
        self._sign = sign
        self._denials_in_a_row = Counter({home: tally.denials_in_a_row})  # by host
        self._closed_hosts: dict[str, Problem] = {}

    def get(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        """Wait for the host's turn, and ask. Raise if its answer means that we must slow down or stop."""
        host = host_of(url)
        if host in self._closed_hosts:
            raise FetchFailed("blocked", self._closed_hosts[host])
        headers = {"Accept": _ACCEPT, **headers, "User-Agent": self._user_agent}
        try:
            try:
                response = self._ask_in_turn(url, headers, limits)
            except StaleConnection:
                response = self._ask_in_turn(url, headers, limits)
        except PrivateAddress as error:
            raise self._give_up_host(host, SiteState.PRIVATE_ADDRESS, error.problem) from None
        self._count(host, response)
        self._raise_if_turned_away(host, response)
        return response

    def _ask_in_turn(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        """Make the request while holding the host's turn, and update the host's pace from how it went."""
        with self.hosts.turn(host_of(url)) as turn:
            self.tally.requests += 1
            if self._sign:  # only now, since the wait may outlast a signature
                headers = {**headers, **self._sign(url, self._clock.now())}
            try:
                response = self._transport.get(url, headers, limits)
            except BaseException:
                turn.pace = replace(turn.pace, answered_at=self._clock.now())
                raise
            now = self._clock.now()
            turn.pace = replace(turn.pace, answered_at=now, response_time=response.seconds, public=response.public)
            if _is_refusal(response):
                retry_after = response.headers.get("Retry-After")
                turn.pace = after_refusal(turn.pace, turn.setting, now=now, retry_after=retry_after)
                turn.save()
        return response

    def _count(self, host: str, response: Response) -> None:
        if response.status in DENIALS:
            self._denials_in_a_row[host] += 1
        elif not response.is_redirect:  # a host that denies every page may still serve its redirects
            self._denials_in_a_row[host] = 0
        if host != self.home:
            return
        self.tally.denials_in_a_row = self._denials_in_a_row[host]
        if _is_refusal(response):
            self.tally.refusals += 1
            self.tally.refusals_in_a_row += 1
        else:
            self.tally.refusals_in_a_row = 0

    def _raise_if_turned_away(self, host: str, response: Response) -> None:
        if _is_challenge(response):
            raise self._give_up_host(host, SiteState.BOT_CHECK, Problem.of("fetch.bot_check", url=response.url))
        if response.status == _SHOPIFY_SECURITY_REJECTION or self._denials_in_a_row[host] >= MAX_DENIALS_IN_A_ROW:
            raise self._give_up_host(host, SiteState.BLOCKED, _status_at_address(response))
        if not _is_refusal(response):
            return
        if host == self.home and self.tally.refusals_in_a_row < MAX_REFUSALS_IN_A_ROW:
            raise Refused
        raise self._give_up_host(host, SiteState.RATE_LIMITED, _status_at_address(response))

    def _give_up_host(self, host: str, state: SiteState, problem: Problem) -> Exception:
        """Ask this host for nothing more, and give the error to raise."""
        if host == self.home:
            return SiteStopped(state, problem)
        self._closed_hosts[host] = problem
        return FetchFailed("blocked", problem)


def _status_at_address(response: Response) -> Problem:
    return Problem.of("fetch.status_at", status=response.status, url=response.url)


def _is_refusal(response: Response) -> bool:
    """Tell whether the host said "too fast"."""
    return response.status == 429 or (response.status == 503 and "Retry-After" in response.headers)


def _is_challenge(response: Response) -> bool:
    """Tell whether the answer is a check for bots, by a firewall's headers or by the page itself."""
    headers = response.headers
    if "challenge" in (headers.get("cf-mitigated"), headers.get("x-vercel-mitigated")):
        return True
    if headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return True
    # Sitemaps and APIs quote titles too, and one of them may well be "Captcha".
    content_type = headers.get("Content-Type", "html").lower()
    return "html" in content_type and is_bot_check(response.body)
