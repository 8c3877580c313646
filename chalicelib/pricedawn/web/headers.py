"""The security headers of our answers."""

import re
from functools import cache

from pricedawn.report.rendering import policy_hash
from pricedawn.web.rendering import review_script, style_sheet, todo_script

CSV = "text/csv; charset=utf-8"
_HTML = "text/html; charset=utf-8"
_ALLOW_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
_SCRIPT_HASH = re.compile(rb'http-equiv="Content-Security-Policy" content="[^"]*script-src (\'sha256-[\w+/=]+\')')
_HEAD_BYTES = 2000  # a report states its policy before any text from a shop

PRIVATE_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _ALLOW_NOTHING,
    "Referrer-Policy": "no-referrer",  # the address holds the token, and the pages lead to rivals
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}


@cache
def page_headers() -> dict[str, str]:
    """Give the headers of our own pages. No script runs, and the browser may load photos from the shops."""
    return _html_headers(_allowed_on_pages())


@cache
def review_headers() -> dict[str, str]:
    """Give the headers of the review page. Its own script runs, and may talk to us alone."""
    script = policy_hash(review_script())
    return _html_headers(f"{_allowed_on_pages()}; script-src 'sha256-{script}'; connect-src 'self'")


@cache
def todo_headers() -> dict[str, str]:
    """Give the headers of the to-do page. Its own script runs, and may talk to nobody."""
    return _html_headers(f"{_allowed_on_pages()}; script-src 'sha256-{policy_hash(todo_script())}'")


def _allowed_on_pages() -> str:
    style = policy_hash(style_sheet())
    return f"style-src 'sha256-{style}'; img-src data: https: http:; form-action 'self'"


def report_headers(report: bytes) -> dict[str, str]:
    """Give the headers of a stored report. Only the script whose hash it states may run."""
    stated = _SCRIPT_HASH.search(report[:_HEAD_BYTES])
    script = stated[1].decode() if stated else "'none'"
    return _html_headers(f"form-action 'none'; style-src 'unsafe-inline'; img-src data:; script-src {script}")


def download_headers(file_name: str, media_type: str) -> dict[str, str]:
    """Give the headers of a file that the browser saves. The name must be one of ours, as it is not escaped."""
    return {**PRIVATE_HEADERS, "Content-Type": media_type, "Content-Disposition": f'attachment; filename="{file_name}"'}


def _html_headers(allowed: str) -> dict[str, str]:
    return {**PRIVATE_HEADERS, "Content-Type": _HTML, "Content-Security-Policy": f"{_ALLOW_NOTHING}; {allowed}"}
