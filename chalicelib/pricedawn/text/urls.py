"""Web addresses out of free text."""

from urllib.parse import urljoin

from urllib3.util import parse_url

from pricedawn.model.address import DEFAULT_PORTS

MAX_URL_LENGTH = 2048


def clean_url(text: str, base: str = "") -> str | None:
    """An http(s) address exactly as it goes on the wire, so that rules judge what is really asked for."""
    try:
        text = text.strip()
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
