"""HTML into a tree, in bounded time and memory."""

import re

from selectolax.lexbor import LexborHTMLParser

MAX_TAGS = 12_000  # parsing takes the square of the depth, which only this bounds
MAX_CHARACTERS = 1_500_000
RENAMED = "x-"
# A parser copies each of these that is left open into every later paragraph. Under another name it does not.
_FORMATTING = "(?=(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\\s/>])"
_OPENING, _CLOSING = re.compile(f"<{_FORMATTING}", re.IGNORECASE), re.compile(f"</{_FORMATTING}", re.IGNORECASE)
_MANY_TAGS = 1600
# A tag with hundreds of attributes also takes the square of their number.
_CROWDED_TAG = re.compile(r"""<(?=[^<]{20000})[a-zA-Z](?:[^"'>\s/]*+(?:"[^"]*+"|'[^']*+'|[\s/]++)){1000}""")


def parse_html(html: str) -> LexborHTMLParser:
    """What lies past a limit is left out."""
    html = html[:MAX_CHARACTERS]
    tags = html.count("<")
    if tags > MAX_TAGS:
        html = "<".join(html.split("<", MAX_TAGS)[:MAX_TAGS])
    if tags > _MANY_TAGS:
        html = _CLOSING.sub(f"</{RENAMED}", _OPENING.sub(f"<{RENAMED}", html))
    if len(html) > 300 * tags and (crowded := _CROWDED_TAG.search(html)):
        html = html[: crowded.start()]
    return LexborHTMLParser(html)
