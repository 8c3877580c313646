"""The part of a page around its heading, as lines of text that know their elements."""

import re
from bisect import bisect_right
from copy import copy
from dataclasses import dataclass
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricedawn.extract.visible.elements import MAX_DEPTH, Element, marks_of
from pricedawn.extract.visible.heading import Heading
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html

MAX_LINE = 200  # characters
DRAWING_OR_COMMENT = re.compile(rb"<[s!](?:vg\b(?:[^<]*+<(?!/?svg)){0,200}+[^<]*+</svg|--[^<>]*+)>")
_HEADING_MARKER = "\ue000"  # put before the heading's text, to find it again in the tree
_MAX_BYTES_A_TAG = 200  # on average, before the heading

Span = tuple[int, int]
"""Where some words start and end in a screen's text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ScreenReach:
    """How much of the page is parsed on each side of the heading."""

    tags_before: int
    tags_after: int


class Screen:
    """Each text node that is not blank is a line. `top` is the heading's line, if there is a heading."""

    def __init__(self, tree: LexborHTMLParser, within: LexborNode | None = None) -> None:
        self.tree = tree
        self.lines: list[str] = []
        self.top: int | None = None
        self._text_nodes: list[LexborNode] = []
        self._element_by_id: dict[int, Element] = {}
        self._body_id = 0
        body = within or tree.body
        if body:
            self._body_id = body.mem_id
            self._read_lines(body)
        self._join_lines()

    def _join_lines(self) -> None:
        self.text = "\n".join(self.lines)
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    def _read_lines(self, body: LexborNode) -> None:
        for node in body.traverse(include_text=True, skip_empty=True):
            text = node.text_content
            if not text:
                continue
            words = text[: MAX_LINE * 10].split()
            if not words:
                continue
            if words[0] == _HEADING_MARKER:
                self.top = len(self.lines)
                del words[0]
            self.lines.append(" ".join(words)[:MAX_LINE])
            self._text_nodes.append(node)

    @classmethod
    def around(cls, document: Document, heading: Heading | None, reach: ScreenReach) -> "Screen":
        """Parse the tags around the heading, or the body's first ones. Parsing no more keeps most pages cheap."""
        if heading is None:
            end = document.after_tags(document.head_end, reach.tags_before + reach.tags_after)
            return cls(document.parse(document.head_end, end))
        html = document.html
        text_start = html.find(b">", heading.position) + 1
        earliest = max(document.head_end, text_start - reach.tags_before * _MAX_BYTES_A_TAG)
        before = html[earliest:text_start]
        too_early = before.rsplit(b"<", reach.tags_before)[0]
        before = DRAWING_OR_COMMENT.sub(b"", before[len(too_early) :])
        after = DRAWING_OR_COMMENT.sub(b"", html[text_start : document.after_tags(text_start, reach.tags_after)])
        return cls(parse_html(document.utf8(before) + f"{_HEADING_MARKER} ".encode() + document.utf8(after)))

    def without(self, spans: list[Span]) -> "Screen":
        """Return the screen as it would be if the page lacked these words. None of them may be the heading's."""
        characters = list(self.text)
        for start, end in spans:
            characters[start:end] = [character if character == "\n" else " " for character in characters[start:end]]
        remains = "".join(characters).split("\n")
        kept = [line for line in range(len(self.lines)) if remains[line].strip() or line == self.top]
        screen = copy(self)
        screen.lines = [" ".join(remains[line].split()) for line in kept]
        screen._text_nodes = [self._text_nodes[line] for line in kept]
        if self.top is not None:
            screen.top = kept.index(self.top)
        screen._join_lines()
        return screen

    def lines_within(self, before: int, after: int) -> range:
        """Return the numbers of the lines close to the heading, or of all lines if there is none."""
        if self.top is None:
            return range(len(self.lines))
        return range(max(0, self.top - before), min(len(self.lines), self.top + after))

    def span(self, before: int, after: int) -> tuple[int, int]:
        """Return where the lines close to the heading start and end in the text."""
        lines = self.lines_within(before, after)
        return self._line_starts[lines.start], self._line_starts[lines.stop]

    def span_of(self, lines: range) -> Span:
        return self._line_starts[lines.start], self._line_starts[lines.stop] - 1

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def start_of(self, line: int) -> int:
        return self._line_starts[line]

    def element(self, line: int) -> Element:
        """Return the element that holds a line."""
        node = self._text_nodes[line]
        return self.element_of(node.parent or node)

    def marks_around(self, line: int) -> int:
        """Return the marks of the two elements closest to a line, without the cost of tracing all its ancestors."""
        parent = self._text_nodes[line].parent
        if parent is None:
            return 0
        return marks_of([Element(node, None) for node in (parent, parent.parent) if node is not None])

    def element_of(self, node: LexborNode, levels_climbed: int = 0) -> Element:
        """Return the one `Element` of a node, linked to those of its ancestors."""
        node_id = node.mem_id
        element = self._element_by_id.get(node_id)
        if element is not None:
            return element
        parent = None
        parent_node = node.parent
        if parent_node is not None and levels_climbed < MAX_DEPTH and node_id != self._body_id:
            parent = self.element_of(parent_node, levels_climbed + 1)
        element = Element(node, parent)
        self._element_by_id[node_id] = element
        return element

    def own_lineage(self, element: Element) -> list[Element]:
        """Return an element and those around it, short of any that holds the heading and so describes both."""
        shared_depth = 0
        if self.top is not None:
            shared_depth = element.meeting(self.element(self.top)).depth
        levels = max(1, element.depth - shared_depth)
        return element.lineage(min(MAX_DEPTH, levels))
