"""Where the page shows the name of its product."""

import re
from dataclasses import dataclass
from itertools import islice

from stringzilla import find

from pricedawn.extract.names import likeness, words_of
from pricedawn.formats.html.document import Document, unescaped

_H1 = re.compile(rb"<[hH]1(?=[\s>])[^>]{0,2000}+>(.{0,3000}?)</[hH]1", re.DOTALL)
_LESSER_HEADING = re.compile(rb"<[hH][2-4](?=[\s>])[^>]{0,2000}+>(.{0,1000}?)</[hH][2-4]", re.DOTALL)
_TAG = re.compile(r"<[^<>]*>")
_TITLE_SEPARATOR = re.compile(r"\s[-|–—:·]\s|[|｜]")  # between the names of the product and the shop
_MAX_HEADINGS = 16  # of each level
_MAX_MENTIONS = 20
_BYTES_TO_A_COPY = 40_000  # at most, from a heading to its copy for another size of screen
# Likeness to the product's name, from 0 to 2.
_POOR_LIKENESS = 0.5
_GOOD_LIKENESS = 1
_LIKENESS_FOR_LESSER_HEADING = 1.3


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    position: int  # of its tag, in the document's HTML
    is_main: bool = False  # an `h1`


class Headings:
    """A page's headings. `first` is the text of the `h1` that is most like the page's title."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._titles = [document.meta.get("og:title", ""), document.title]
        self._main = _main_headings(document, self._titles)
        best, _ = _most_alike(self._main, self._titles)
        self.first = best[0].text if best else ""

    def repeating(self, name: str | None) -> list[Heading]:
        """Return the places that best repeat a name or the page's title. Themes often have one for each screen size."""
        names = [name or "", *self._titles]
        main, main_likeness = _most_alike(self._main, names)
        if main_likeness < _GOOD_LIKENESS:
            lesser, lesser_likeness = _most_alike(_lesser_headings(self._document), names)
            if lesser_likeness > _LIKENESS_FOR_LESSER_HEADING:
                return lesser[:2]
        if main_likeness < _POOR_LIKENESS:
            mentions = _name_in_any_element(self._document, names)
            if mentions:
                return mentions[:2]  # the first is often a breadcrumb
        return main[:3]


def _most_alike(headings: list[Heading], names: list[str]) -> tuple[list[Heading], float]:
    """Return the headings that are most like any of the names, and how alike they are."""
    wanted = [words_of(name) for name in names if name]
    scores = []
    for heading in headings:
        words = words_of(heading.text)
        scores.append(max((likeness(words, name) for name in wanted), default=0))
    best = max(scores, default=0)
    return [heading for heading, score in zip(headings, scores, strict=True) if score == best], best


def _main_headings(document: Document, titles: list[str]) -> list[Heading]:
    """Find the `h1` headings. The search ends a little after one that is plainly the page's."""
    html = document.html
    is_upper_case = not document.head_end and b"<H1" in html
    opening = b"<H1" if is_upper_case else b"<h1"
    headings = []
    position = -1
    end = len(html)
    for _ in range(_MAX_HEADINGS):
        position = find(html, opening, position + 1, end)
        if position < 0:
            break
        heading = _heading_at(document, _H1, position)
        if not heading:
            continue
        headings.append(heading)
        if end == len(html):
            _, title_likeness = _most_alike([heading], titles)
            if title_likeness >= _GOOD_LIKENESS:
                end = position + _BYTES_TO_A_COPY
    return headings


def _lesser_headings(document: Document) -> list[Heading]:
    positions: list[int] = []
    for opening in (b"<h2", b"<h3"):
        positions += islice(document.places(opening), _MAX_HEADINGS)
    headings = (_heading_at(document, _LESSER_HEADING, position) for position in sorted(positions))
    return [heading for heading in headings if heading]


def _heading_at(document: Document, pattern: re.Pattern[bytes], position: int) -> Heading | None:
    """Read the heading that starts there, unless it is empty or only the shop's name."""
    found = pattern.match(document.html, position)
    if not found:
        return None
    without_tags = _TAG.sub(" ", document.decode(found[1]))
    text = " ".join(unescaped(without_tags).split())
    if not text or text.casefold() == document.meta.get("og:site_name", "").casefold():
        return None
    return Heading(text, position, is_main=pattern is _H1)


def _name_in_any_element(document: Document, names: list[str]) -> list[Heading]:
    """Find the elements of the body whose text starts with one of the names, for a page with no fitting heading."""
    if not document.head_end:
        return []
    html = document.html
    for name in names:
        text = max(_TITLE_SEPARATOR.split(name[:300]), key=len).strip()
        encoded = text.encode(errors="replace")
        if len(encoded) <= 5:
            continue
        mentions = []
        for position in islice(document.places(encoded), _MAX_MENTIONS):
            follows_a_tag = html[max(0, position - 200) : position].rstrip().endswith(b">")
            if follows_a_tag:
                mentions.append(Heading(text, html.rfind(b"<", 0, position)))
        if mentions:
            return mentions
    return []
