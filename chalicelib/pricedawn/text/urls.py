"""Web addresses out of free text."""

import re
from urllib.parse import urljoin

from urllib3.util import parse_url

from pricedawn.model.address import DEFAULT_PORTS, is_web_address

MAX_URL_LENGTH = 2048
# Most addresses have nothing to escape, resolve or lower, and are spared the parser.
_ALREADY_CLEAN = re.compile(
    r"https?://[a-z0-9-]++(?:\.[a-z0-9-]++)*+(?::[1-5]?[1-9][0-9]{3})?(?:/(?!\.)[\w.~,=+-]*+)++(?:\?[\w.~,=+&/-]++)?",
    re.ASCII,
)


def clean_url(text: str, base: str = "") -> str | None:
    """Give an http(s) address exactly as it goes on the wire, so that rules judge what is really asked for.

    Give None for any other text, and for an address with a password or one that is too long.
    """
    text = text.strip()
    if len(text) <= MAX_URL_LENGTH and _ALREADY_CLEAN.fullmatch(text):
        return text
    try:
        if not is_web_address(text):
            text = urljoin(base, text)
        parts = parse_url(text)
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not parts.host or parts.auth:
        return None
    if parts.port == DEFAULT_PORTS[parts.scheme]:
        parts = parts._replace(port=None)
    url = parts._replace(path=parts.path or "/", fragment=None).url
    if "%2E" in url:  # an escaped dot could hide a "/../"
        return clean_url(url.replace("%2E", "."))
    if len(url) > MAX_URL_LENGTH:
        return None
    return url
