"""Web addresses: origins, hosts and sites."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}
_BEFORE_PATH = re.compile(r"https?://[^/?#]*")


def is_web_address(text: str) -> bool:
    """Whether the text begins with "http://" or "https://", in any case."""
    return text[:8].lower().startswith(("http://", "https://"))


def origin_of(url: str) -> str:
    """Give the scheme and the authority, such as "https://www.shop.example". Each origin has its own robots.txt."""
    before_path = _BEFORE_PATH.match(url)
    if before_path:
        return _origin(before_path[0])
    return _origin(url)


@lru_cache(maxsize=1024)  # a crawl asks about the same few hosts many times for each page
def _origin(url: str) -> str:
    parts = urlsplit(url)
    name = (parts.hostname or "").rstrip(".")
    if ":" in name:  # an IPv6 address
        name = f"[{name}]"
    if parts.port in (None, DEFAULT_PORTS.get(parts.scheme)):
        return f"{parts.scheme}://{name}"
    return f"{parts.scheme}://{name}:{parts.port}"


def authority_of(url: str) -> str:
    """Give the server's name, with the port unless it is the default."""
    return origin_of(url).partition("://")[2]


def host_of(url: str) -> str:
    """Give the authority without `www.`. Each host has its own pace and lease."""
    return authority_of(url).removeprefix("www.")


def digest(*parts: object) -> str:
    """Give a short, stable name for some values."""
    text = "\x1f".join(map(str, parts))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class Scope:
    """A site's part of the web: a host and a path prefix."""

    host: str
    prefix: str

    @classmethod
    def of(cls, url: str) -> "Scope":
        return cls(host_of(url), unquote(urlsplit(url).path).rstrip("/"))

    def holds(self, url: str) -> bool:
        """Tell whether the address is on this host, at or under the prefix."""
        if host_of(url) != self.host:
            return False
        if not self.prefix:
            return True
        path = Scope.of(url).prefix
        return path == self.prefix or path.startswith(f"{self.prefix}/")
