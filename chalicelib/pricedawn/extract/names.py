"""Whether two names, or two addresses, are of one product."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from pricedawn.formats.html.document import unescaped

# Scripts without spaces are compared letter by letter.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")


def words_of(name: str | None) -> frozenset[str]:
    return _words(name[:300]) if name else frozenset()


@lru_cache(maxsize=64)  # a page's few names are compared again and again
def _words(name: str) -> frozenset[str]:
    name = unescaped(name).casefold()
    return frozenset((_ASCII_WORD if name.isascii() else _WORD).findall(name))


def share_within(name: frozenset[str], other: frozenset[str]) -> float:
    """How much of a name the other holds."""
    return len(name & other) / len(name) if name else 0.0


def alike(name: frozenset[str], other: frozenset[str]) -> bool:
    return max(share_within(name, other), share_within(other, name)) >= 0.6


def same_page(address: str, page_url: str) -> bool:
    """Hosts, language folders and tracking parameters are overlooked: a shop writes its own address in many ways."""
    if address == page_url:
        return True
    try:
        ours, theirs = urlsplit(page_url), urlsplit(address.strip())
    except ValueError:
        return False
    if (theirs.path or theirs.netloc) and _last_part(ours.path) != _last_part(theirs.path):
        return False
    query = dict(parse_qsl(ours.query))
    return all(query.get(name, value) == value for name, value in parse_qsl(theirs.query) if "variant" not in name)


def _last_part(path: str) -> str:
    parts = unquote(path).casefold().strip("/").split("/")
    return "/".join(parts[-2:] if len(parts[-1]) < 3 else parts[-1:])
