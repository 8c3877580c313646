"""How much one request may cost us."""

from dataclasses import dataclass

MIB = 1024 * 1024
MAX_REDIRECTS = 5
CONNECT_SECONDS = 10
HEAD_BYTES = 64 * 1024  # all that we read of an error or a redirect


@dataclass(frozen=True, slots=True)
class Limits:
    body_bytes: int  # unpacked
    seconds: float  # from connecting to the last byte
    cut: bool = False  # keep the start of a larger body, and do not fail
    spool: bool = False  # to a temporary file, not to memory


PAGE = Limits(10 * MIB, 30)
LIST = Limits(30 * MIB, 90)  # 250 products with their descriptions
ROBOTS = Limits(MIB // 2, 30, cut=True)
SITEMAP = Limits(50 * MIB, 90, cut=True, spool=True)
