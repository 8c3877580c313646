"""Where the page shows the name of its product."""

import re
from dataclasses import dataclass
from itertools import islice

from stringzilla import find

from pricedawn.extract.names import share_within, words_of
from pricedawn.formats.html.document import Document, unescaped

_H1 = re.compile(rb"<[hH]1(?=[\s>])[^>]{0,2000}+>(.{0,3000}?)</[hH]1", re.DOTALL)
_LESSER = re.compile(rb"<[hH][2-4](?=[\s>])[^>]{0,2000}+>(.{0,1000}?)</[hH][2-4]", re.DOTALL)
_COPY_WITHIN = 40_000  # bytes
_TAG = re.compile(r"<[^<>]*>")
_SHOP_NAME = re.compile(r"\s[-|–—:·]\s|[|｜]")
_MAX_HEADINGS = 16  # of each level
_ALIKE = 1.3  # of 2, for the same words


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    position: int  # of its tag, in the document's HTML
    is_main: bool = False  # an `h1`


class Headings:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._titles = [document.meta.get("og:title", ""), document.title]
        self._main = _main_headings(document, self._titles)
        best, _ = _likest(self._main, self._titles)
        self.first = best[0].text if best else ""
        """The `h1` that is most like the page's title."""

    def of(self, name: str | None) -> list[Heading]:
        """The places that best repeat a name or the page's title. Themes often have one for each size of screen."""
        names = [name or "", *self._titles]
        best, likeness = _likest(self._main, names)
        if likeness < 1:
            lesser, lesser_likeness = _likest(_lesser_headings(self._document), names)
            if lesser_likeness > _ALIKE:
                return lesser[:2]
        return (likeness < 0.5 and _plain_name(self._document, names)) or best[:3]


def _likest(headings: list[Heading], names: list[str]) -> tuple[list[Heading], float]:
    wanted = [words_of(name) for name in names if name]
    scores = [
        max((share_within(words, other) + share_within(other, words) for other in wanted), default=0)
        for words in (words_of(heading.text) for heading in headings)
    ]
    best = max(scores, default=0)
    return [heading for heading, score in zip(headings, scores, strict=True) if score == best], best


def _main_headings(document: Document, titles: list[str]) -> list[Heading]:
    """The search ends a little after a heading that is plainly the page's."""
    html, found = document.html, []
    opening = b"<h1" if document.head_end or b"<H1" not in html else b"<H1"
    start, end = -1, len(html)
    for _ in range(_MAX_HEADINGS):
        if (start := find(html, opening, start + 1, end)) < 0:
            break
        if heading := _heading_at(document, _H1, start):
            found.append(heading)
            if end == len(html) and _likest([heading], titles)[1] >= 1:
                end = start + _COPY_WITHIN
    return found


def _lesser_headings(document: Document) -> list[Heading]:
    starts = sorted(start for tag in (b"<h2", b"<h3") for start in islice(document.places(tag), _MAX_HEADINGS))
    return [heading for start in starts if (heading := _heading_at(document, _LESSER, start))]


def _heading_at(document: Document, pattern: re.Pattern[bytes], start: int) -> Heading | None:
    found = pattern.match(document.html, start)
    text = " ".join(unescaped(_TAG.sub(" ", document.decode(found[1]))).split()) if found else ""
    if not found or not text or text.casefold() == document.meta.get("og:site_name", "").casefold():
        return None
    return Heading(text, start, is_main=pattern is _H1)


def _plain_name(document: Document, names: list[str]) -> list[Heading]:
    """The name as the text of any element. Breadcrumbs come first, so the first two places are tried."""
    for name in names:
        text = max(_SHOP_NAME.split(name[:300]), key=len).strip()
        needle, position, found = text.encode(errors="replace"), document.head_end, []
        for _ in range(20 if len(needle) > 5 and document.head_end else 0):
            if (position := find(document.html, needle, position + 1)) < 0:
                break
            if document.html[max(0, position - 200) : position].rstrip().endswith(b">"):
                found.append(Heading(text, document.html.rfind(b"<", 0, position)))
        if found:
            return found[:2]
    return []
