"""The addresses on a page that lead elsewhere in the same shop."""

import re
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from pricedawn.extract.words import Cue, is_only
from pricedawn.formats.html.document import Document
from pricedawn.model.address import is_web_address
from pricedawn.text.address_marks import without_marks
from pricedawn.text.cart_addresses import is_cart_address

MAX_ADDRESS = 2000  # characters
_BASE = re.compile(rb"<base\s([^<>]{0,2000}+)>", re.IGNORECASE)
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|zip|docx?|xlsx?|mp[34]|xml|rss|css|js|json)$", re.IGNORECASE)
_ID_PARAMETER = re.compile(r"route|controller|p|pid|sku|item|(?:\w*_)?id|id_?[a-z]+|(?:prod|item|art|cod)\w*", re.I)
# Most links have nothing to resolve, such as "../", and are spared the parser.
_PLAIN_LINK = re.compile(
    r"(?P<origin>https?://(?P<host>[a-z0-9.-]++))?(?P<path>(?:/(?![/.])[\w%.~,=+:@-]*+)++)(?:\?[!-~]++)?", re.ASCII
)


class Addresses:
    """Makes a page's links whole, and remembers them and their keys: a card repeats its link several times."""

    def __init__(self, document: Document) -> None:
        self.page = document.url.partition("#")[0]
        self._host = _bare_host(self.page)
        self._base = self.page
        self._known: dict[str, str | None] = {}
        self._keys: dict[str, str] = {}
        base = _BASE.search(document.html, 0, document.head_end or len(document.html))
        if base:
            self._base = _joined(self.page, document.attributes(base[1]).get("href", "")) or self.page
        self._root = _joined(self._base, "/")

    def whole(self, href: str | None) -> str | None:
        """Return the address of another page of this shop, or None for any other link."""
        if not href or len(href) > MAX_ADDRESS:
            return None
        if href not in self._known:
            self._known[href] = self._whole(href.strip())
        return self._known[href]

    def product_key(self, url: str) -> str:
        """Return what the addresses of one product share."""
        if url not in self._keys:
            self._keys[url] = _product_key(url)
        return self._keys[url]

    def _whole(self, href: str) -> str | None:
        if href.startswith("#") or "{{" in href or "${" in href:  # the last two are a template's blanks
            return None
        url, host, path = self._resolved(href.partition("#")[0].replace(" ", "%20"))
        if not url or url == self.page or host != self._host or is_cart_address(url) or _FILE.search(path):
            return None
        return url

    def _resolved(self, href: str) -> tuple[str | None, str, str]:
        """Give a link's whole address, its bare host and its path."""
        plain = _PLAIN_LINK.fullmatch(href)
        if plain and plain["origin"]:
            return href, plain["host"].removeprefix("www."), plain["path"]
        if plain and self._root:
            return self._root + href[1:], _bare_host(self._root), plain["path"]
        url = _joined(self._base, href)
        return url, _bare_host(url or ""), urlsplit(url or "").path


def _product_key(url: str) -> str:
    """Keep the path, and only those parameters that may be the product's id."""
    address = urlsplit(without_marks(url))
    ids = sorted(f"{name}={value}" for name, value in parse_qsl(address.query) if _ID_PARAMETER.fullmatch(name))
    path = unquote(address.path).rstrip("/")
    is_script = not path or path.endswith((".php", ".asp", ".aspx", ".jsp", ".cgi"))
    if is_script and not ids:
        return f"{path}?{address.query}"
    return "?".join([path, *ids])


def is_service_page(url: str) -> bool:
    """Whether the address names an account, a wish list, a blog or the like."""
    address = urlsplit(url)
    routes = [value for name, value in parse_qsl(address.query) if name in ("route", "controller", "main_page")]
    steps = [step for path in (unquote(address.path), *routes) for step in path.split("/") if step]
    return any(is_only(step.partition(".")[0], Cue.NO_CATEGORY) for step in steps)


def _joined(base: str, href: str) -> str | None:
    try:
        url = urljoin(base, href)
        return url if is_web_address(url) and urlsplit(url).port != 0 else None
    except ValueError:
        return None


def _bare_host(url: str) -> str:
    return urlsplit(url).netloc.lower().removeprefix("www.")
