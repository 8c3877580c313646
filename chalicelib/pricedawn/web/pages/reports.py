"""Today's and past reports, and their files."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from html import escape

from werkzeug import Response

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.links import reading_grant, workbook_link
from pricedawn.jobs.access.tokens import sign
from pricedawn.jobs.report_days import files_of_reports
from pricedawn.report.message import XLSX, dated_name
from pricedawn.store.file_names import REPORT_PAGE, REPORT_WORKBOOK, report_copy, report_file
from pricedawn.web.call import PageCall
from pricedawn.web.headers import CSV, download_headers, report_headers
from pricedawn.web.watchlist_address import way_to_form

_DAYS_PER_PAGE = 30
_PRICE_FILE = re.compile(r"(suggested|undo|left-out)(-sale)?-prices(-before-[0-9]{6}(-[0-9]+)?)?\.csv")
# The file beside the page, or a signed link that may have expired since the page was written.
_WORKBOOK_LINK = re.compile(
    rb'<a href="(?:report\.xlsx|[^"]*/workbook\?day=[0-9-]{10}&amp;t=w\.(?P<expiry>[0-9a-f]+)\.[^"]*)"'
)
_RESET_BUTTON = b'<button id="reset"'
_COPY_LINK_LASTS = timedelta(days=1)
_REVIEW_COMMAND = re.compile(rb'<span id="review-command">[^<]*</span>')


@dataclass(frozen=True)
class ListedReport:
    day: date
    downloads: list[tuple[str, str]]  # each file's name and label
    has_page: bool  # a deleted report leaves its undo files


def show(call: PageCall) -> Response:
    """List the reports. The one of the day in the address stands at the top, or else the latest."""
    reports = _reports_newest_first(call)
    until_today = [report for report in reports if report.day <= call.context.today]  # a clock may have run ahead
    candidates = [report for report in reports if report.day == call.day] or until_today or reports
    chosen = next(iter(candidates), None)
    others = call.paginate([report for report in reports if report is not chosen], _DAYS_PER_PAGE)
    return call.page("reports.html", chosen=chosen, others=others, reader=_reader_token(call))


def show_report(call: PageCall) -> Response:
    if not call.day:
        return call.notice(404, "no_report")
    name = report_file(call.day, REPORT_PAGE, call.report_folder)
    content = call.context.files.read(name)
    if content is None:
        return call.notice(404, "no_report")
    headers = report_headers(content)
    if len(content) <= call.hosting.body_limit:
        return Response(_with_our_links(call, content), headers=headers)
    # A larger one goes out as it is, with no link to the other pages. So whoever comes from the email sees those first.
    if call.query("listed"):
        return _send_large_report(call, call.day, content, headers)
    return call.redirect("reports", day=call.day)


def _send_large_report(call: PageCall, day: date, content: bytes, headers: dict[str, str]) -> Response:
    """Send the file as it is, or else, if its link to the workbook has expired, a copy with a new one.

    Readers share that copy, so the link opens the workbook alone, and is short-lived.
    """
    assert call.grant
    now = call.context.clock.now()
    found = _WORKBOOK_LINK.search(content)
    has_expired = found and found["expiry"] and int(found["expiry"], 16) <= now.timestamp()
    expires = min(call.grant.expires, now + _COPY_LINK_LASTS)
    link = workbook_link(call.context, day, expires, call.watchlist) if has_expired else None
    if not link:
        return call.send_file(report_file(day, REPORT_PAGE, call.report_folder), headers)
    copy = report_copy(day, call.report_folder)
    call.context.files.write(copy, _with_workbook_link(content, link))
    return call.send_file(copy, headers)


def _with_workbook_link(content: bytes, link: str) -> bytes:
    return _WORKBOOK_LINK.sub(lambda _: f'<a href="{escape(link)}"'.encode(), content, count=1)


def download(call: PageCall) -> Response:
    return _download(call, call.query("name"))


def download_workbook(call: PageCall) -> Response:
    return _download(call, REPORT_WORKBOOK)


def _can_be_downloaded(name: str) -> bool:
    """Allow the workbook and the price files. The email's links may be newer than those of whoever is asking."""
    return name == REPORT_WORKBOOK or bool(_PRICE_FILE.fullmatch(name))


def _download(call: PageCall, name: str) -> Response:
    if not call.day or not _can_be_downloaded(name):
        return call.notice(404, "no_report")
    headers = download_headers(dated_name(name, call.day), XLSX if name == REPORT_WORKBOOK else CSV)
    return call.send_file(report_file(call.day, name, call.report_folder), headers)


def _reports_newest_first(call: PageCall) -> list[ListedReport]:
    reports = []
    for day, names in sorted(files_of_reports(call.context.files, call.report_folder).items(), reverse=True):
        downloads = sorted(filter(_can_be_downloaded, names), key=_download_order)
        labelled = [(name, _download_label(call, name)) for name in downloads]
        has_page = REPORT_PAGE in names
        if has_page or (downloads and day < call.context.today):
            reports.append(ListedReport(day, labelled, has_page))
    return reports


def _download_order(name: str) -> tuple[bool, bool, bool, str]:
    """Put sale prices after the regular ones, then what is left out, and the files of an earlier report last."""
    return "before" in name, "left-out" in name, "sale" in name, name


def _download_label(call: PageCall, name: str) -> str:
    """Name a file for the reader. One kept from an earlier report of the day gets the time in its name."""
    stem = name.partition(".")[0]
    kind, _, time = stem.partition("-before-")
    label = call.words(f"download.{kind.replace('-', '_')}")
    if time:
        return f"{label} ({time[:2]}:{time[2:4]})"
    return label


def _with_our_links(call: PageCall, content: bytes) -> bytes:
    """Link the report to its workbook, the other reports, the to-do list and the review. All with this link's token."""
    if call.context.settings.web.editors:
        way_in = f'<a href="{escape(call.href("access"))}">{escape(call.words("review.open"))}</a> ·'
        content = _REVIEW_COMMAND.sub(lambda _: way_in.encode(), content, count=1)
    content = _with_workbook_link(content, call.href("file", day=call.day, name=REPORT_WORKBOOK))
    all_reports = f'<a href="{escape(call.href("reports"))}">‹ {escape(call.words("tab.all_reports"))}</a>'
    todo = f'<a href="{escape(call.href("todo"))}">{escape(call.words("section.approve"))}</a>'
    # The report's script makes each product's link to its whole history from this one.
    period = f'<a id="period" href="{escape(call.href("period"))}">{escape(call.words("page.period"))}</a>'
    if call.watchlist:
        todo = ""
    if not call.opens_period:
        period = ""
    content = _with_way_to_save(call, content)
    return content.replace(b"<nav>", f"<nav>{all_reports}{todo}{period}".encode(), 1)


def _with_way_to_save(call: PageCall, content: bytes) -> bytes:
    """Add the link that saves the filter as a watchlist. The report's script completes it, and shows it."""
    form = way_to_form(call, {})
    if not form:
        return content
    link = f'<a id="save-watchlist" href="{escape(form)}" hidden>{escape(call.words("watchlists.save_filter"))}</a> '
    return content.replace(_RESET_BUTTON, link.encode() + _RESET_BUTTON, 1)


def _reader_token(call: PageCall) -> str:
    """Sign a reader's token that ends with this link. People pass a report's address on, so it must never edit."""
    assert call.grant
    return sign(link_secret(call.context), reading_grant(call.grant.expires, call.watchlist))
