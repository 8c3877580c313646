"""The morning email: the answer first, and never so long that a mail program clips it."""

import quopri
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from pricedawn.model.morning import Morning
from pricedawn.report import overview
from pricedawn.report.email_lists import change_lists, todo_lists
from pricedawn.report.links import Links, web_link
from pricedawn.report.message import Attachment, Letter
from pricedawn.report.rendering import render
from pricedawn.report.wording import Wording

MAX_HTML_BYTES = 95_000
"""As sent. Gmail clips at about 102 KB."""

MAX_ATTACHED_BYTES = 7_000_000
"""Encoded, this stays under the 10 MB at which many servers refuse a message."""


_ROWS_TO_TRY = (10, 6, 4, 2, 0)


def compose(
    template: str, subject: str, words: Wording, *, rows_to_try: Sequence[int] = _ROWS_TO_TRY, **values: object
) -> Letter:
    """Make a letter from TEMPLATE.html and TEMPLATE.txt, with lists that are short enough for the HTML to fit.

    Both templates get `most`, the number of rows that a list may have.
    """
    for most in rows_to_try:
        html = _without_indentation(render(f"{template}.html", words, subject=subject, most=most, **values))
        if _size_as_sent(html) <= MAX_HTML_BYTES:
            break
    text = render(f"{template}.txt", words, most=most, **values)
    return Letter(subject=subject, html=html, text=text)


def morning_letter(
    morning: Morning,
    words: Wording,
    links: Links,
    *,
    workbook: Attachment,
    price_files: Sequence[Attachment],
    report_place: str,
    workbook_place: str,
    review_url: str | None = None,
    todo_url: str | None = None,
    history_url: str | None = None,
) -> Letter:
    """Write the email, with the files that fit. It names the place of a file that it can neither attach nor link."""
    attached: list[Attachment] = []
    for group in ([workbook], price_files):  # prices never travel without the file that undoes them
        size = sum(len(attachment.content) for attachment in (*attached, *group))
        if size <= MAX_ATTACHED_BYTES:
            attached += group
    report_url = web_link(links.report(morning.day))
    letter = compose(
        "morning_email",
        overview.subject(morning, words),
        words,
        morning=morning,
        links=links,
        changes=change_lists(morning, words),
        todo=todo_lists(morning, words),
        report_url=report_url,
        report_place=report_place,
        in_report=partial(_filtered_report, report_url),
        workbook_url=web_link(links.workbook(morning.day)),
        workbook_place=workbook_place,
        review_url=web_link(review_url),
        todo_url=web_link(todo_url),
        history_url=web_link(history_url),
        workbook_attached=workbook in attached,
        prices_attached=any(file in attached for file in price_files),
    )
    return replace(letter, attachments=tuple(attached))


def _filtered_report(report_url: str | None, **filters: str) -> str | None:
    """Link to the report with these filters set, or with the product `sku` open. page_address.js reads them."""
    if not report_url:
        return None
    return f"{report_url}#{urlencode(filters)}"


def _without_indentation(html: str) -> str:
    lines = (line.strip() for line in html.splitlines())
    return "\n".join(line for line in lines if line)


def _size_as_sent(html: str) -> int:
    encoded = quopri.encodestring(html.encode())
    return len(encoded.replace(b"\n", b"\r\n"))
