"""Web addresses out of free text."""

import re
from urllib.parse import urljoin

from urllib3.util import parse_url

from pricedawn.model.address import DEFAULT_PORTS

MAX_URL_LENGTH = 2048
# Most addresses have nothing to escape, resolve or lower, and are spared the parser.
_CLEAN = re.compile(
    r"https?://[a-z0-9-]++(?:\.[a-z0-9-]++)*+(?::[1-5]?[1-9][0-9]{3})?(?:/(?!\.)[\w.~,=+-]*+)++(?:\?[\w.~,=+&/-]++)?",
    re.ASCII,
)


def clean_url(text: str, base: str = "") -> str | None:
    """An http(s) address exactly as it goes on the wire, so that rules judge what is really asked for."""
    text = text.strip()
    if len(text) <= MAX_URL_LENGTH and _CLEAN.fullmatch(text):
        return text
    try:
        parts = parse_url(text if text.startswith(("http://", "https://")) else urljoin(base, text))
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not parts.host or parts.auth:
        return None
    port = None if parts.port == DEFAULT_PORTS[parts.scheme] else parts.port
    url = parts._replace(port=port, path=parts.path or "/", fragment=None).url
    if "%2E" in url:  # an escaped dot could hide a "/../"
        return clean_url(url.replace("%2E", "."))
    return url if len(url) <= MAX_URL_LENGTH else None
