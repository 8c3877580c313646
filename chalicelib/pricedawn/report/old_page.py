"""Make an old report.html smaller. Nearly half of a large one is signed links, which work for a few days."""

import base64
import gzip
import re
from datetime import datetime

_PACKED_EVIDENCE = re.compile(rb'(?P<tag><script type="application/gzip" id="data-evidence-[0-9]+">)(?P<data>[^<]*)')
# A text from a shop can't look like this, since its quotation marks are escaped.
_NOT_THE_SAME_LINK = re.compile(rb'"wrong":"[^"]*&t=p\.(?P<expiry>[0-9a-f]+)\.[\w-]+"')


def without_expired_links(page: bytes, now: datetime) -> bytes:
    """Drop each offer's "Not the same product" link that has expired. A small, unpacked page stays as it is."""

    def unless_expired(link: re.Match[bytes]) -> bytes:
        return link[0] if int(link["expiry"], 16) > now.timestamp() else b'"wrong":null'

    def repacked(block: re.Match[bytes]) -> bytes:
        evidence = _NOT_THE_SAME_LINK.sub(unless_expired, gzip.decompress(base64.b64decode(block["data"])))
        return block["tag"] + base64.b64encode(gzip.compress(evidence, mtime=0))

    return _PACKED_EVIDENCE.sub(repacked, page)
