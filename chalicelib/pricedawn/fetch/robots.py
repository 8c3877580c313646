"""What an origin's robots.txt asks of us (RFC 9309)."""

import math
import re

from protego import Protego

_MAX_CRAWL_DELAY = 365 * 86400.0  # keeps an absurd value within the calendar
_AGENT_LINE = re.compile(r"^([ \t]*user[- ]?agent[ \t]*:[ \t]*)([\w-]+).*", re.IGNORECASE | re.MULTILINE)
_NEEDLESS_ESCAPE = re.compile(r"%(3[0-9]|[46][1-9A-F]|[57][0-9A])", re.IGNORECASE)  # a digit or a letter


def robots_text(body: bytes, whole: bool = True) -> str:
    """The file's rules, without its byte-order mark, or the half line at which it was cut."""
    encoding = "utf-16" if body.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    text = re.sub(r"\r\n?", "\n", body.decode(encoding, errors="replace").lstrip("\ufeff\ufffd"))
    return text if whole else text.rpartition("\n")[0]


class Robots:
    def __init__(self, text: str, bot_name: str) -> None:
        self.text = text
        self._name = bot_name
        # Protego would take "Aurora" to mean AuroraBot, and would miss "AuroraBot/1.0".
        exact = _AGENT_LINE.sub(lambda line: line[1] + (bot_name if line[2].lower() == bot_name.lower() else "0"), text)
        self._rules = Protego.parse(exact)
        # The RFC reads "%62" as "b", and Google's parser does not. We go only where both would.
        self._literal_rules = Protego.parse(_literal(exact)) if _NEEDLESS_ESCAPE.search(exact) else None

    def allows(self, url: str) -> bool:
        """Judge an address as it goes on the wire, which is in ASCII."""
        if not url.isascii() or not self._rules.can_fetch(url, self._name):
            return False
        return not self._literal_rules or self._literal_rules.can_fetch(_literal(url), self._name)

    @property
    def delay(self) -> float:
        rate = self._rules.request_rate(self._name)
        asked = (
            self._rules.crawl_delay(self._name) or 0,
            rate.seconds / rate.requests if rate and rate.requests else 0,
        )
        return min(max(0, *(delay for delay in asked if not math.isnan(delay))), _MAX_CRAWL_DELAY)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)


def _literal(text: str) -> str:
    return _NEEDLESS_ESCAPE.sub(lambda escape: f"~~{escape[1].upper()}", text)
