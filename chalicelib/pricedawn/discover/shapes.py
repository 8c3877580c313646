"""Which kinds of address hold no products, as a site's own pages show."""

import re
from collections import Counter
from urllib.parse import urlsplit

MIN_EMPTY_PAGES = 20
_SECTION = re.compile(r"[^\W\d]+(-[^\W\d]+)?")  # "blog" or "product-tag", but no slug, date or id
_NUMBER_AND_EXTENSION = re.compile(r"(\d{3})?(\.[a-z]{3,4})?$")
_NAMED_FOLDERS = 2  # a language and a section
_MAX_SHAPE_LENGTH = 100


def shape_of(url: str) -> str:
    """Return what an address shares with others of its kind.

    `/es/blog/2030/a-title.html?page=2` has the shape `es/blog/*/*.html?page`.
    """
    parts = urlsplit(url.lower())
    *folders, name = parts.path.strip("/").split("/")
    steps = []
    for position, folder in enumerate(folders):
        is_section = position < _NAMED_FOLDERS and _SECTION.fullmatch(folder)
        steps.append(folder if is_section else "*")
    steps.append(_shape_of_name(name))
    query_keys = sorted(pair.partition("=")[0] for pair in parts.query.split("&") if pair)
    return "?".join(["/".join(steps), *query_keys])[:_MAX_SHAPE_LENGTH]


def section_of(url: str) -> str:
    """Return the part of a site that an address is in: its shape, without the page's own name."""
    path, _, query_keys = shape_of(url).partition("?")
    return f"{path.rpartition('/')[0]}?{query_keys}"


def _shape_of_name(name: str) -> str:
    """Return `*`, then `#` if the name ends in a number, then its extension. One letter, as in `/kettle/p`, stays."""
    if len(name) == 1 and name.isalpha():
        return name
    ending = _NUMBER_AND_EXTENSION.search(name[-8:])
    if not ending:
        return "*"
    number, extension = ending.groups("")
    if number:
        return f"*#{extension}"
    return f"*{extension}"


class Shapes:
    """Counts which shapes of address gave offers.

    A shape is barren when many of its pages gave none. Those are read last, and never left out: one product is enough
    to clear the shape.
    """

    def __init__(self) -> None:
        self._empty_pages: Counter[str] = Counter()
        self._with_offers: set[str] = set()

    def note(self, url: str, has_offers: bool) -> str:
        """Count a page that was read, and return its shape."""
        shape = shape_of(url)
        if has_offers:
            self._with_offers.add(shape)
        else:
            self._empty_pages[shape] += 1
        return shape

    def is_barren(self, shape: str) -> bool:
        return self._empty_pages[shape] >= MIN_EMPTY_PAGES and shape not in self._with_offers

    @property
    def barren(self) -> set[str]:
        return {shape for shape in self._empty_pages if self.is_barren(shape)}
