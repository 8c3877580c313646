"""Single requests under a host's manners: one identity, one at a time, paced, and heeding every refusal."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pricedawn.fetch.errors import FetchFailed, PrivateAddress, Refused, SiteStopped, StaleConnection
from pricedawn.fetch.limits import Limits
from pricedawn.fetch.pace import after_refusal
from pricedawn.fetch.transport import Response, Transport
from pricedawn.model.address import host_of
from pricedawn.model.clock import Clock
from pricedawn.model.frozen import replace
from pricedawn.model.host import Pace
from pricedawn.model.status import SiteState
from pricedawn.text.bot_check import is_bot_check

MAX_DENIALS_IN_A_ROW = 5
MAX_REFUSALS_IN_A_ROW = 3
DENIALS = (401, 403)
_SECURITY_REFUSAL = 430  # Shopify's
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class Turn(Protocol):
    """The sole right to ask a host for something, now."""

    pace: Pace
    setting: float

    def save(self) -> None: ...


class Hosts(Protocol):
    def turn(self, host: str) -> AbstractContextManager[Turn]:
        """Wait until the host may be asked."""

    def set_crawl_delay(self, host: str, origin: str, delay: float) -> None: ...


@dataclass
class Tally:
    """A site's requests so far tonight."""

    requests: int = 0
    refusals: int = 0
    denials_in_a_row: int = 0
    refusals_in_a_row: int = 0


class TurnTaker:
    """Trouble with the site's own host stops the site. Trouble with another, such as a CDN, fails one address."""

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
        self.home, self.hosts, self.tally = home, hosts, tally
        self._user_agent, self._transport, self._clock = user_agent, transport, clock
        self._sign = sign
        self._denials = Counter({home: tally.denials_in_a_row})
        self._closed_hosts: dict[str, str] = {}

    def get(self, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        host = host_of(url)
        if host in self._closed_hosts:
            raise FetchFailed("blocked", self._closed_hosts[host])
        headers = {"Accept": _ACCEPT, **headers, "User-Agent": self._user_agent}
        try:
            try:
                return self._exchange(host, url, headers, limits)
            except StaleConnection:
                return self._exchange(host, url, headers, limits)
        except PrivateAddress as error:
            raise self._stop(host, SiteState.PRIVATE_ADDRESS, str(error)) from None

    def _exchange(self, host: str, url: str, headers: Mapping[str, str], limits: Limits) -> Response:
        with self.hosts.turn(host) as turn:
            self.tally.requests += 1
            if self._sign:  # only now, since the wait may outlast a signature
                headers = {**headers, **self._sign(url, self._clock.now())}
            try:
                response = self._transport.get(url, headers, limits)
            except BaseException:
                turn.pace = replace(turn.pace, answered_at=self._clock.now())
                raise
            turn.pace = replace(
                turn.pace, answered_at=self._clock.now(), response_time=response.seconds, public=response.public
            )
            retry_after = response.headers.get("Retry-After")
            refused = response.status == 429 or (response.status == 503 and retry_after is not None)
            if refused:
                turn.pace = after_refusal(turn.pace, turn.setting, self._clock.now(), retry_after)
                turn.save()
        self._heed(host, response, refused)
        return response

    def _heed(self, host: str, response: Response, refused: bool) -> None:
        # A host that denies every page may still serve its redirects.
        if not response.is_redirect:
            self._denials[host] = self._denials[host] + 1 if response.status in DENIALS else 0
        if host == self.home:
            self.tally.denials_in_a_row = self._denials[host]
            self.tally.refusals += refused
            self.tally.refusals_in_a_row = self.tally.refusals_in_a_row + 1 if refused else 0
        if _is_challenge(response):
            raise self._stop(host, SiteState.BOT_CHECK, f"a bot check at {response.url}")
        if response.status == _SECURITY_REFUSAL or self._denials[host] >= MAX_DENIALS_IN_A_ROW:
            raise self._stop(host, SiteState.BLOCKED, f"HTTP {response.status} at {response.url}")
        if refused and host == self.home and self.tally.refusals_in_a_row < MAX_REFUSALS_IN_A_ROW:
            raise Refused
        if refused:
            raise self._stop(host, SiteState.RATE_LIMITED, f"HTTP {response.status} at {response.url}")

    def _stop(self, host: str, state: SiteState, detail: str) -> Exception:
        if host == self.home:
            return SiteStopped(state, detail)
        self._closed_hosts[host] = detail
        return FetchFailed("blocked", detail)


def _is_challenge(response: Response) -> bool:
    headers = response.headers
    if "challenge" in (headers.get("cf-mitigated"), headers.get("x-vercel-mitigated")):
        return True
    if headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return True
    # Sitemaps and APIs quote titles too, and one of them may well be "Captcha".
    content_type = headers.get("Content-Type", "html").lower()
    return "html" in content_type and is_bot_check(response.body)
