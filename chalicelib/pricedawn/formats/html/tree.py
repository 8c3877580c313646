"""HTML into a tree, in bounded time and memory."""

import re

from selectolax.lexbor import LexborHTMLParser

MAX_TAGS = 12_000  # parsing takes the square of the depth, which only this bounds
MAX_HTML_BYTES = 1_500_000
RENAMED = "x-"
# A parser copies each of these that is left open into every later paragraph. Under another name it does not.
_FORMATTING = rb"(?=(?i:b(?:ig)?|code|em|font|i|nobr|s(?:mall|trike|trong)?|tt|u)[\s/>])"
_OPENING, _CLOSING = re.compile(b"<" + _FORMATTING), re.compile(b"</" + _FORMATTING)
_MANY_TAGS = 1600
# A tag with hundreds of attributes also takes the square of their number.
_CROWDED_TAG = re.compile(rb"""<(?=[^<]{20000})[a-zA-Z](?:[^"'>\s/]*+(?:"[^"]*+"|'[^']*+'|[\s/]++)){1000}""")


def parse_html(html: bytes) -> LexborHTMLParser:
    """From UTF-8. What lies past a limit is left out."""
    html = html[:MAX_HTML_BYTES]
    tags = html.count(b"<")
    if tags > MAX_TAGS:
        html = b"<".join(html.split(b"<", MAX_TAGS)[:MAX_TAGS])
    if tags > _MANY_TAGS:
        html = _CLOSING.sub(f"</{RENAMED}".encode(), _OPENING.sub(f"<{RENAMED}".encode(), html))
    if len(html) > 300 * tags and (crowded := _CROWDED_TAG.search(html)):
        html = html[: crowded.start()]
    return LexborHTMLParser(html)
