"""Which kinds of address hold no products, as a site's own pages show."""

import re
from collections import Counter
from urllib.parse import urlsplit

MIN_EMPTY_PAGES = 20
_SECTION = re.compile(r"[^\W\d]+(-[^\W\d]+)?")  # "blog" or "product-tag", but no slug, date or id
_ENDING = re.compile(r"(\d{3})?(\.[a-z]{3,4})?$")
_NAMED_STEPS = 2  # a language and a section


def shape_of(url: str) -> str:
    """`/es/blog/2030/a-title.html?page=2` has the shape `es/blog/*/*.html?page`."""
    parts = urlsplit(url.lower())
    *folders, name = parts.path.strip("/").split("/")
    steps = [step if place < _NAMED_STEPS and _SECTION.fullmatch(step) else "*" for place, step in enumerate(folders)]
    ending = _ENDING.search(name[-8:])
    number, extension = ending.groups("") if ending else ("", "")
    last = name if len(name) == 1 and name.isalpha() else f"*{'#' if number else ''}{extension}"
    keys = sorted(pair.partition("=")[0] for pair in parts.query.split("&") if pair)
    return "?".join(["/".join([*steps, last]), *keys])[:100]


class Shapes:
    """A barren shape's pages are read last, and never left out: one product among them redeems it."""

    def __init__(self) -> None:
        self._empty: Counter[str] = Counter()
        self._fruitful: set[str] = set()

    def note(self, url: str, has_offers: bool) -> str:
        shape = shape_of(url)
        if has_offers:
            self._fruitful.add(shape)
        else:
            self._empty[shape] += 1
        return shape

    def is_barren(self, shape: str) -> bool:
        return self._empty[shape] >= MIN_EMPTY_PAGES and shape not in self._fruitful

    @property
    def barren(self) -> set[str]:
        return set(filter(self.is_barren, self._empty))
