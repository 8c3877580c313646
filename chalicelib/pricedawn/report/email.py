"""The morning email: the answer first, and never so long that a mail program clips it."""

import quopri
from collections.abc import Sequence
from dataclasses import replace

from pricedawn.model.morning import Morning
from pricedawn.report.links import Links, web_link
from pricedawn.report.message import Attachment, Letter
from pricedawn.report.overview import subject
from pricedawn.report.rendering import render
from pricedawn.report.wording import Wording

MAX_HTML_BYTES = 95_000
"""As sent. Gmail clips at about 102 KB."""

MAX_ATTACHED_BYTES = 7_000_000
"""Encoded, this stays under the 10 MB at which many servers refuse a message."""


def compose(template: str, subject: str, words: Wording, **values: object) -> Letter:
    """From TEMPLATE.html and TEMPLATE.txt. Both get `most`, the rows of a list, which shrinks until the HTML fits."""
    for most in (10, 6, 4, 2, 0):
        html = render(f"{template}.html", words, subject=subject, most=most, **values)
        html = "\n".join(line.strip() for line in html.splitlines() if line.strip())
        if len(quopri.encodestring(html.encode()).replace(b"\n", b"\r\n")) <= MAX_HTML_BYTES:
            break
    return Letter(subject=subject, html=html, text=render(f"{template}.txt", words, most=most, **values))


def morning_letter(
    morning: Morning, words: Wording, links: Links, workbook: Attachment, price_files: Sequence[Attachment], place: str
) -> Letter:
    """`place` says where the workbook is kept, for when it can be neither attached nor linked."""
    attached: list[Attachment] = []
    for group in ([workbook], price_files):  # prices never travel without the file that undoes them
        if sum(len(item.content) for item in (*attached, *group)) <= MAX_ATTACHED_BYTES:
            attached += group
    letter = compose(
        "morning_email",
        subject(morning, words),
        words,
        morning=morning,
        links=links,
        report_url=web_link(links.report(morning.day)),
        workbook_url=web_link(links.workbook(morning.day)),
        workbook_place=place,
        workbook_attached=workbook in attached,
        prices_attached=any(item in attached for item in price_files),
    )
    return replace(letter, attachments=tuple(attached))
