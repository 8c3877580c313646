"""Whether two names, or two addresses, are of one product."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from pricedawn.formats.html.document import unescaped

# Thai, Japanese and Chinese have no spaces, so each of their letters counts as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")  # the same, and faster
_ALIKE_SHARE = 0.6


def words_of(name: str | None) -> frozenset[str]:
    """Return the words of a name, in lower case."""
    if not name:
        return frozenset()
    return _words(name[:300])


@lru_cache(maxsize=64)  # a page's few names are compared again and again
def _words(name: str) -> frozenset[str]:
    name = unescaped(name).casefold()
    word = _ASCII_WORD if name.isascii() else _WORD
    return frozenset(word.findall(name))


def share_within(name: frozenset[str], other: frozenset[str]) -> float:
    """Return the share of a name's words that the other has too."""
    if not name:
        return 0.0
    return len(name & other) / len(name)


def likeness(name: frozenset[str], other: frozenset[str]) -> float:
    """Score two names from 0, for no word in common, to 2 for the same words."""
    return share_within(name, other) + share_within(other, name)


def alike(name: frozenset[str], other: frozenset[str]) -> bool:
    """Whether either name holds most of the other."""
    return max(share_within(name, other), share_within(other, name)) >= _ALIKE_SHARE


def same_page(address: str, page_url: str) -> bool:
    """Whether an address on the page leads to the page itself.

    Hosts, language folders and tracking parameters are overlooked: a shop writes its own address in many ways.
    """
    if address == page_url:
        return True
    try:
        page = urlsplit(page_url)
        link = urlsplit(address.strip())
    except ValueError:
        return False
    if (link.path or link.netloc) and _path_end(page.path) != _path_end(link.path):
        return False
    page_query = dict(parse_qsl(page.query))
    return all(page_query.get(name, value) == value for name, value in parse_qsl(link.query) if "variant" not in name)


def _path_end(path: str) -> str:
    """Return the last step of a path, or the last two where it is as short as in `/kettle/p`."""
    steps = unquote(path).casefold().strip("/").split("/")
    if len(steps[-1]) < 3:
        return "/".join(steps[-2:])
    return steps[-1]
