"""HTML into a tree, in bounded time and memory."""

import re

from selectolax.lexbor import LexborHTMLParser

MAX_TAGS = 12_000  # parsing takes the square of the depth, which only this bounds
MAX_HTML_BYTES = 1_500_000
# A parser copies each formatting tag that is left open into every later paragraph. Under another name it does not, so
# on a page with many tags they get this prefix.
RENAMED = "x-"
_MANY_TAGS = 1600
# Testing the first letter alone lets the search skip most other tags quickly.
_FORMATTING_NAME = rb"(?=[bcefinstuBCEFINSTU])(?=(?i:b(?:ig)?|code|em|font|i|nobr|s(?:mall|trike|trong)?|tt|u)[\s/>])"
_FORMATTING_OPENER = re.compile(b"<" + _FORMATTING_NAME)
_FORMATTING_CLOSER = re.compile(b"</" + _FORMATTING_NAME)
# A tag with hundreds of attributes also takes the square of their number.
_CROWDED_TAG = re.compile(rb"""<(?=[^<]{20000})[a-zA-Z](?:[^"'>\s/]*+(?:"[^"]*+"|'[^']*+'|[\s/]++)){1000}""")
_USUAL_BYTES_A_TAG = 300  # at most, on average


def parse_html(html: bytes) -> LexborHTMLParser:
    """Parse HTML in UTF-8. What lies past a limit is left out."""
    html = html[:MAX_HTML_BYTES]
    tag_count = html.count(b"<")
    if tag_count > MAX_TAGS:
        html = b"<".join(html.split(b"<", MAX_TAGS)[:MAX_TAGS])
    if tag_count > _MANY_TAGS:
        html = _FORMATTING_OPENER.sub(f"<{RENAMED}".encode(), html)
        html = _FORMATTING_CLOSER.sub(f"</{RENAMED}".encode(), html)
    if len(html) > _USUAL_BYTES_A_TAG * tag_count:
        crowded_tag = _CROWDED_TAG.search(html)
        if crowded_tag:
            html = html[: crowded_tag.start()]
    return LexborHTMLParser(html)
