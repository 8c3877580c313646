"""Today's and past reports, and their files."""

import re
from collections import defaultdict
from datetime import date
from html import escape

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.tokens import sign
from pricedawn.model.access import LinkGrant, Role
from pricedawn.report.message import XLSX
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response
from pricedawn.web.rendering import HTML, NOTHING_ELSE, PRIVATE

PAGE, WORKBOOK = "report.html", "report.xlsx"
_DAYS_A_PAGE = 30
# Never email.eml: its links are newer than those of whoever is asking.
_DOWNLOAD = re.compile(r"report\.xlsx|(suggested|undo)(-sale)?-prices(-before-[0-9]{6})?\.csv")
_STORED = re.compile(r"reports/([0-9]{4}-[0-9]{2}-[0-9]{2})/([^/]+)")
_OWN_SCRIPT = re.compile(rb'http-equiv="Content-Security-Policy" content="[^"]*script-src (\'sha256-[\w+/=]+\')')


def show(call: PageCall) -> Response:
    days: dict[str, list[str]] = defaultdict(list)
    for stored in filter(None, map(_STORED.fullmatch, call.context.files.names("reports"))):
        days[stored[1]].append(stored[2])
    reports = [
        (day, [(name, _label(call, name)) for name in sorted(names, key=_order) if _DOWNLOAD.fullmatch(name)])
        for text, names in sorted(days.items(), reverse=True)
        if PAGE in names and (day := _date(text))
    ]
    chosen = next((report for report in reports if report[0] == call.day), reports[0] if reports else None)
    others = call.slice([report for report in reports if report is not chosen], _DAYS_A_PAGE)
    return call.page("reports.html", chosen=chosen, others=others, reader=_reader_token(call))


def show_report(call: PageCall) -> Response:
    name = f"reports/{call.day}/{PAGE}"
    if not call.day or (content := call.context.files.read(name)) is None:
        return call.notice(404, "no_report")
    script = found[1].decode() if (found := _OWN_SCRIPT.search(content[:2000])) else "'none'"
    policy = f"{NOTHING_ELSE}; form-action 'none'; style-src 'unsafe-inline'; img-src data:; script-src {script}"
    headers = {**PRIVATE, "Content-Type": HTML, "Content-Security-Policy": policy}
    if len(content) <= call.request.body_limit:
        return Response(headers=headers, body=_with_our_links(call, content))
    # It goes out as it is, with no way on to the other pages, so someone who comes from the email sees those first.
    return Response(headers=headers, file=name) if call.asked("listed") else call.redirect("reports", day=call.day)


def download(call: PageCall) -> Response:
    return _download(call, call.asked("name"))


def download_workbook(call: PageCall) -> Response:
    return _download(call, WORKBOOK)


def _download(call: PageCall, name: str) -> Response:
    stored = f"reports/{call.day}/{name}"
    if not (call.day and _DOWNLOAD.fullmatch(name) and call.context.files.modified_at(stored)):
        return call.notice(404, "no_report")
    headers = {
        "Content-Type": XLSX if name == WORKBOOK else "text/csv; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name.replace(".", f"-{call.day}.")}"',
    }
    return Response(headers=PRIVATE | headers, file=stored)


def _with_our_links(call: PageCall, content: bytes) -> bytes:
    """The file is made to be opened from a folder, and knows of no other page."""
    workbook = escape(call.href("file", day=call.day, name=WORKBOOK))
    way_on = f'<nav><a href="{escape(call.href("reports"))}">‹ {escape(call.words("tab.all_reports"))}</a>'
    content = content.replace(f'<a href="{WORKBOOK}"'.encode(), f'<a href="{workbook}"'.encode(), 1)
    return content.replace(b"<nav>", way_on.encode(), 1)


def _reader_token(call: PageCall) -> str:
    """A report's address is what people pass on, so it never carries the right to edit."""
    assert call.grant
    return sign(link_secret(call.context), LinkGrant(Role.READER, call.grant.expires))


def _label(call: PageCall, name: str) -> str:
    kind, _, time = name.partition(".")[0].partition("-before-")
    label = call.words(f"download.{kind.replace('-', '_')}")
    return f"{label} ({time[:2]}:{time[2:4]})" if time else label


def _order(name: str) -> tuple[bool, bool, str]:
    return "before" in name, "sale" in name, name


def _date(text: str) -> date | None:
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None
