"""Which sitemaps come first, and which addresses are a site's pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import unquote

from pricedawn.model.address import Scope
from pricedawn.text.cart_addresses import is_cart_address

_PRODUCTS = re.compile(r"produ[ck]?t|produit|prodott|art[ií]culo|\bitems?\b|\bpdp\b|\bsku")
_NOT_PRODUCTS = re.compile(
    r"categor|[-_]cat\b|collection|\btags?\b|_tag|brand|marca|blog|\bposts?\b|news|\bpages?(?!=)\b|author|image|video"
)
_NO_PAGE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|ico|pdf|zip|mp[34]|webm|css|js|kml|xml|txt|md)$", re.IGNORECASE)


def sitemap_rank(url: str) -> int:
    """Rank a sitemap by its name: 0 for products, 1 if it does not say, 2 for categories, blogs and the like."""
    path = _path_and_query(url).lower()
    hyphenated = path.replace("_", "-")  # to a pattern, "_" is part of a word
    if _NOT_PRODUCTS.search(path) or _NOT_PRODUCTS.search(hyphenated):
        return 2
    if _PRODUCTS.search(hyphenated):
        return 0
    return 1


@dataclass(frozen=True)
class PageFilter:
    """Which addresses of a site we read. A pattern matches anywhere in the path and query, and `*` is anything."""

    scope: Scope
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def wants(self, url: str) -> bool:
        """Whether the address is a page of the site that may be asked for, and that the user's patterns allow."""
        if not self.scope.holds(url) or _NO_PAGE.search(url.partition("?")[0]):
            return False
        if is_cart_address(url) or self.excludes(url):
            return False
        return not self.include or _matches(url, self.include)

    def excludes(self, url: str) -> bool:
        """Whether the user's patterns rule the address out."""
        return _matches(url, self.exclude)


def _matches(url: str, patterns: Sequence[str]) -> bool:
    for pattern in patterns:
        searched = url if "://" in pattern else _path_and_query(url)
        escaped = pattern.replace("[", "[[]").replace("?", "[?]")  # only "*" is special
        if fnmatchcase(searched, f"*{escaped}*"):
            return True
    return False


def _path_and_query(url: str) -> str:
    after_scheme = url.partition("://")[2]
    return "/" + unquote(after_scheme.partition("/")[2])
