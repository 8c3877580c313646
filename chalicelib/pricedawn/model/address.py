"""Web addresses: origins, hosts and sites."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote, urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}
_BEFORE_PATH = re.compile(r"https?://[^/?#]*")


def origin_of(url: str) -> str:
    """What robots rules belong to."""
    start = _BEFORE_PATH.match(url)
    return _origin(start[0] if start else url)


@lru_cache(maxsize=1024)  # a crawl asks about the same few hosts many times for each page
def _origin(url: str) -> str:
    parts = urlsplit(url)
    name = parts.hostname or ""
    name = f"[{name}]" if ":" in name else name.rstrip(".")
    port = "" if parts.port in (None, DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{name}{port}"


def host_of(url: str) -> str:
    """What pace and leases belong to: the name without `www.`, with the port unless it is the default."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


def digest(*parts: object) -> str:
    """A short, stable name for some values."""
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
        if host_of(url) != self.host:
            return False
        return not self.prefix or f"{Scope.of(url).prefix}/".startswith(f"{self.prefix}/")
