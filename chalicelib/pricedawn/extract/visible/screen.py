"""The part of a page around its heading, as lines of text that know their elements."""

import re
from bisect import bisect_right
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pricedawn.extract.visible.elements import MAX_DEPTH, Element, marks_of
from pricedawn.extract.visible.heading import Heading
from pricedawn.formats.html.document import Document
from pricedawn.formats.html.tree import parse_html

MAX_LINE = 200
_NO_TEXT = re.compile(rb"<[s!](?:vg\b(?:[^<]*+<(?!/?svg)){0,200}+[^<]*+</svg|--[^<>]*+)>")  # drawings and comments
_HERE = "\ue000"  # put before the heading's text, to find it again in the tree


class Screen:
    """Each text node that is not blank is a line. `top` is the heading's line, if there is a heading."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self.tree = tree
        self.lines: list[str] = []
        self.top: int | None = None
        self._nodes: list[LexborNode] = []
        self._elements: dict[int, Element] = {}
        self._body = tree.body.mem_id if tree.body else 0
        for node in tree.body.traverse(include_text=True, skip_empty=True) if tree.body else ():
            if (text := node.text_content) and (words := text[: MAX_LINE * 10].split()):
                if words[0] == _HERE:
                    self.top = len(self.lines)
                    del words[0]
                self.lines.append(" ".join(words)[:MAX_LINE])
                self._nodes.append(node)
        self.text = "\n".join(self.lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @classmethod
    def around(cls, document: Document, heading: Heading | None, before: int, after: int) -> "Screen":
        """So many tags on each side of the heading. Parsing no more than that is what keeps most pages cheap."""
        html = document.html
        if heading is None:
            return cls(document.parse(document.head_end, document.after_tags(document.head_end, before + after)))
        inside = html.find(b">", heading.position) + 1
        earlier = html[max(document.head_end, inside - before * 200) : inside]
        earlier = earlier[len(earlier.rsplit(b"<", before)[0]) :]
        halves = earlier, html[inside : document.after_tags(inside, after)]
        first, second = (document.utf8(_NO_TEXT.sub(b"", half)) for half in halves)
        return cls(parse_html(first + f"{_HERE} ".encode() + second))

    def lines_within(self, before: int, after: int) -> range:
        """The lines close to the heading, or all of them if there is none."""
        if self.top is None:
            return range(len(self.lines))
        return range(max(0, self.top - before), min(len(self.lines), self.top + after))

    def span(self, before: int, after: int) -> tuple[int, int]:
        """Where those lines start and end in the text."""
        lines = self.lines_within(before, after)
        return self._starts[lines.start], self._starts[lines.stop]

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def start_of(self, line: int) -> int:
        return self._starts[line]

    def element(self, line: int) -> Element:
        node = self._nodes[line]
        return self.element_of(node.parent or node)

    def marks_around(self, line: int) -> int:
        """Those of the two elements closest to a line, without the cost of tracing its whole descent."""
        inner = self._nodes[line].parent
        outer = inner.parent if inner is not None else None
        return marks_of([Element(node, None) for node in (inner, outer) if node is not None])

    def element_of(self, node: LexborNode, depth: int = 0) -> Element:
        key = node.mem_id
        if (element := self._elements.get(key)) is None:
            outer = node.parent if depth < MAX_DEPTH and key != self._body else None
            element = Element(node, None if outer is None else self.element_of(outer, depth + 1))
            self._elements[key] = element
        return element

    def own_lineage(self, element: Element) -> list[Element]:
        """The elements around one that don't hold the heading too. Those that do say nothing about it alone."""
        shared = element.meeting(self.element(self.top)).depth if self.top is not None else 0
        return element.lineage(min(MAX_DEPTH, max(1, element.depth - shared)))
