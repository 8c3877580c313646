"""What an origin's robots.txt asks of us (RFC 9309)."""

import math
import re

from protego import Protego
from w3lib.encoding import html_to_unicode

_MAX_CRAWL_DELAY = 365 * 86400.0  # keeps an absurd value within the calendar
_AGENT_LINE = re.compile(
    r"^(?P<field>[ \t]*user[- ]?agent[ \t]*:[ \t]*)(?P<name>[\w-]+).*", re.IGNORECASE | re.MULTILINE
)
_NOBODY = "0"  # no bot's name holds a digit
_NEEDLESS_ESCAPE = re.compile(r"%(3[0-9]|[46][1-9A-F]|[57][0-9A])", re.IGNORECASE)  # of a digit or a letter


def robots_text(body: bytes, whole: bool = True) -> str:
    """Decode the file, as UTF-8 or by its byte-order mark. If it was cut, leave out its last half line."""
    _, text = html_to_unicode("charset=utf-8", body)
    text = text.lstrip("\ufeff\ufffd")  # a doubled or broken mark would hide the first line
    text = re.sub(r"\r\n?", "\n", text)
    if whole:
        return text
    return text.rpartition("\n")[0]


class Robots:
    """The rules of one robots.txt for our bot."""

    def __init__(self, text: str, bot_name: str) -> None:
        self.text = text
        self._bot_name = bot_name
        rules = _with_exact_agent_names(text, bot_name)
        self._rules = Protego.parse(rules)
        # The RFC reads "%62" as "b", and Google's parser does not. We go only where both would.
        self._literal_rules = None
        if _NEEDLESS_ESCAPE.search(rules):
            self._literal_rules = Protego.parse(_with_escapes_hidden(rules))

    def allows(self, url: str) -> bool:
        """Tell whether we may ask for the address. It must be as it goes on the wire, which is in ASCII."""
        if not url.isascii() or not self._rules.can_fetch(url, self._bot_name):
            return False
        if self._literal_rules is None:
            return True
        return self._literal_rules.can_fetch(_with_escapes_hidden(url), self._bot_name)

    @property
    def delay(self) -> float:
        """The seconds between requests that `Crawl-delay` or `Request-rate` asks for, whichever is more."""
        delay = 0.0
        crawl_delay = self._rules.crawl_delay(self._bot_name)
        if crawl_delay and not math.isnan(crawl_delay):
            delay = max(delay, crawl_delay)
        rate = self._rules.request_rate(self._bot_name)
        if rate and rate.requests:
            delay = max(delay, rate.seconds / rate.requests)
        return min(delay, _MAX_CRAWL_DELAY)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)


def _with_exact_agent_names(text: str, bot_name: str) -> str:
    """Make each named User-agent line say exactly our name, or nobody's.

    Protego would take "Aurora" to mean AuroraBot, and would miss "AuroraBot/1.0".
    """

    def rewrite(line: re.Match[str]) -> str:
        if line["name"].lower() == bot_name.lower():
            return line["field"] + bot_name
        return line["field"] + _NOBODY

    return _AGENT_LINE.sub(rewrite, text)


def _with_escapes_hidden(text: str) -> str:
    """Write "%62" as "~~62", so that Protego compares it as it stands."""
    return _NEEDLESS_ESCAPE.sub(lambda escape: f"~~{escape[1].upper()}", text)
