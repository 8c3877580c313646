"""Render a morning into its folder."""

from collections.abc import Mapping, Sequence
from datetime import date
from email.message import EmailMessage
from functools import partial

from pricedawn.compare.verdict import judge_each_rival
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import address, shop_wording, watchlist_wording
from pricedawn.jobs.morning.review_link import history_link, review_link, todo_link
from pricedawn.jobs.morning.undo_files import keep_undo_files
from pricedawn.model.morning import Morning
from pricedawn.report.email import morning_letter
from pricedawn.report.links import Links, NoLinks, web_link
from pricedawn.report.message import XLSX, Attachment, dated_name
from pricedawn.report.page import render_page
from pricedawn.report.price_file_notes import LEFT_OUT_FILE, left_out_csv
from pricedawn.report.price_files import NAMES, PriceFiles
from pricedawn.report.sheets import morning_sheets, summary_lines
from pricedawn.report.wording import Wording
from pricedawn.report.workbook import render_workbook
from pricedawn.settings.watch import Watchlist
from pricedawn.store.file_names import REPORT_EMAIL, REPORT_PAGE, REPORT_WORKBOOK, report_file


def write_report(
    context: Context, morning: Morning, prices: PriceFiles, links: Links | None
) -> tuple[tuple[str, ...], EmailMessage]:
    """Write the page, the email, the workbook and the price files. Give their names, the page first, and the email."""
    words = shop_wording(context.settings)
    day = morning.day
    contents, message = _render(
        context,
        morning,
        words,
        links,
        to=context.settings.report.to,
        price_files=prices.contents if prices.changed else {},
        review_url=review_link(context) if links and morning.review.pairs else None,
        todo_url=todo_link(context) if links else None,
        history_url=history_link(context) if links else None,
    )
    contents |= {NAMES[key]: csv for key, csv in prices.contents.items()}
    if prices.left_out_rows:
        contents[LEFT_OUT_FILE] = left_out_csv(prices.left_out_rows, words)
    keep_undo_files(context, day, contents)
    _replace_files(context, day, contents)
    names = tuple(report_file(day, name) for name in contents)
    return names, message


def write_watchlist_report(
    context: Context, watchlist: Watchlist, morning: Morning, links: Links | None
) -> EmailMessage:
    """Write the page, the email and the workbook of a watchlist's own morning into its folder. Give the email."""
    words = watchlist_wording(context.settings, watchlist)
    folder = watchlist.folder
    contents, message = _render(context, morning, words, links, to=watchlist.to, price_files={}, folder=folder)
    _write_page_last(context, morning.day, contents, folder)
    return message


def _render(
    context: Context,
    morning: Morning,
    words: Wording,
    links: Links | None,
    *,
    to: Sequence[str],
    price_files: dict[str, bytes],
    folder: str | None = None,
    review_url: str | None = None,
    todo_url: str | None = None,
    history_url: str | None = None,
) -> tuple[dict[str, bytes], EmailMessage]:
    """Give the page, the email and the workbook by their names, the page first, and the email as a message."""
    day = morning.day
    workbook_url = web_link(links.workbook(day)) if links else REPORT_WORKBOOK
    links = links or NoLinks()

    workbook = render_workbook(summary_lines(morning, words), morning_sheets(morning, words), words)
    letter = morning_letter(
        morning,
        words,
        links,
        workbook=Attachment(dated_name(REPORT_WORKBOOK, day), XLSX, workbook),
        price_files=[Attachment(dated_name(NAMES[key], day), "text/csv", csv) for key, csv in price_files.items()],
        review_url=review_url,
        todo_url=todo_url,
        history_url=history_url,
        report_place=context.files.locate(report_file(day, REPORT_PAGE, folder)),
        workbook_place=context.files.locate(report_file(day, REPORT_WORKBOOK, folder)),
    )
    message = address(context, letter, to)
    page = render_page(
        morning,
        words,
        links,
        workbook_url=workbook_url,
        price_files=price_files,
        against_each_rival=partial(judge_each_rival, today=day),
    )
    return {REPORT_PAGE: page, REPORT_EMAIL: message.as_bytes(), REPORT_WORKBOOK: workbook}, message


def _write_page_last(context: Context, day: date, contents: Mapping[str, bytes], folder: str | None = None) -> None:
    """Write a report's files from the last to the first, so that whoever finds the page finds the rest."""
    for name in reversed(list(contents)):
        context.files.write(report_file(day, name, folder), contents[name])


def _replace_files(context: Context, day: date, contents: Mapping[str, bytes]) -> None:
    """Write the day's files, and delete the price files that only an earlier report of the day had."""
    _write_page_last(context, day, contents)
    for name in (*NAMES.values(), LEFT_OUT_FILE):
        if name not in contents:
            context.files.delete(report_file(day, name))
