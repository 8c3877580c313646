"""Which sitemaps come first, and which addresses are a site's pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

from pricedawn.model.address import Scope

_PRODUCTS = re.compile(r"produ[ck]?t|produit|prodott|art[ií]culo|\bitems?\b|\bpdp\b|\bsku")
_NOT_PRODUCTS = re.compile(
    r"categor|[-_]cat\b|collection|\btags?\b|_tag|brand|marca|blog|\bposts?\b|news|\bpages?(?!=)\b|author|image|video"
)
_NO_PAGE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|ico|pdf|zip|mp[34]|webm|css|js|kml|xml|txt|md)$", re.IGNORECASE)
_ACTION = re.compile(
    r"[?&](?:add[-_]?to[-_]?(?:cart|wishlist|compare)|remove_item|empty[-_]cart)=|[?&]action=(?:add|buy|logout)"
    r"|/(?:cart|wishlist|product_compare)/(?:index/)?(?:add|clear|change|update)(?:\.js)?(?:[/?]|$)"
    r"|/cart/\d+:\d|/(?:customer-)?logout(?:[/?]|$)",
    re.IGNORECASE,
)


def is_action(url: str) -> bool:
    """Merely asking for such an address fills a cart or changes something else at the shop."""
    return bool(_ACTION.search(url))


def sitemap_rank(url: str) -> int:
    """Products first, then whatever does not say, then categories, blogs and the like."""
    path = unquote(url.partition("://")[2].partition("/")[2]).lower()
    if _NOT_PRODUCTS.search(path) or _NOT_PRODUCTS.search(path.replace("_", "-")):
        return 2
    return 0 if _PRODUCTS.search(path.replace("_", "-")) else 1


@dataclass(frozen=True)
class PageFilter:
    """A pattern matches anywhere in a page's path and query, and `*` in it stands for anything."""

    scope: Scope
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def wants(self, url: str) -> bool:
        if not self.scope.holds(url) or _NO_PAGE.search(url.partition("?")[0]) or self.excludes(url):
            return False
        return not self.include or _matches(url, self.include)

    def excludes(self, url: str) -> bool:
        return is_action(url) or _matches(url, self.exclude)


def _matches(url: str, patterns: Sequence[str]) -> bool:
    if not patterns:
        return False
    path = "/" + unquote(url.partition("://")[2].partition("/")[2])
    literal = (pattern.replace("[", "[[]").replace("?", "[?]") for pattern in patterns)
    return any(fnmatchcase(url if "://" in pattern else path, f"*{pattern}*") for pattern in literal)
