"""Read and change the query of an address."""

from collections.abc import Mapping
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit


def with_query(url: str, values: Mapping[str, object], *, unescaped: str = "") -> str:
    """Set these values in the address's query, and drop its fragment. A list repeats its name.

    The `unescaped` characters stay as they are.
    """
    parts = urlsplit(url)
    query = {**parse_qs(parts.query, keep_blank_values=True), **values}
    return parts._replace(query=urlencode(query, doseq=True, safe=unescaped, errors="replace"), fragment="").geturl()


def api_url(url: str, **values: object) -> str:
    """Set these values in an API's address. Its routes and lists of ids stay readable, as robots.txt names them."""
    return with_query(url, values, unescaped="/:,")


def query_values(url: str, name: str) -> list[str]:
    """Give every value that the address's query has under this name."""
    return parse_qs(urlsplit(url).query).get(name, [])


def query_value(url: str, name: str) -> str:
    """Give one value of the address's query, or an empty string."""
    return dict(parse_qsl(urlsplit(url).query)).get(name, "")
