"""Render a morning into its folder."""

from collections.abc import Mapping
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
from pricedawn.report.workbook import render_workbook
from pricedawn.settings.watch import Watchlist
from pricedawn.store.file_names import REPORT_EMAIL, REPORT_PAGE, REPORT_WORKBOOK, report_file


def write_report(
    context: Context, morning: Morning, prices: PriceFiles, links: Links | None
) -> tuple[tuple[str, ...], EmailMessage]:
    """Write the page, the email, the workbook and the price files. Give their names, the page first, and the email."""
    words = shop_wording(context.settings)
    day = morning.day
    offered_prices = prices.contents if prices.changed else {}
    workbook_url = web_link(links.workbook(day)) if links else REPORT_WORKBOOK
    review_url = review_link(context) if links and morning.review.pairs else None
    todo_url = todo_link(context) if links else None
    history_url = history_link(context) if links else None
    links = links or NoLinks()

    workbook = render_workbook(summary_lines(morning, words), morning_sheets(morning, words), words)
    letter = morning_letter(
        morning,
        words,
        links,
        workbook=Attachment(dated_name(REPORT_WORKBOOK, day), XLSX, workbook),
        price_files=[Attachment(dated_name(NAMES[key], day), "text/csv", csv) for key, csv in offered_prices.items()],
        review_url=review_url,
        todo_url=todo_url,
        history_url=history_url,
        report_place=context.files.locate(report_file(day, REPORT_PAGE)),
        workbook_place=context.files.locate(report_file(day, REPORT_WORKBOOK)),
    )
    message = address(context, letter, context.settings.report.to)
    page = render_page(
        morning,
        words,
        links,
        workbook_url=workbook_url,
        price_files=offered_prices,
        against_each_rival=partial(judge_each_rival, today=day),
    )

    contents = {REPORT_PAGE: page, REPORT_EMAIL: message.as_bytes(), REPORT_WORKBOOK: workbook}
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
    day = morning.day
    path = partial(report_file, day, folder=watchlist.folder)
    workbook_url = web_link(links.workbook(day)) if links else REPORT_WORKBOOK
    links = links or NoLinks()

    workbook = render_workbook(summary_lines(morning, words), morning_sheets(morning, words), words)
    letter = morning_letter(
        morning,
        words,
        links,
        workbook=Attachment(dated_name(REPORT_WORKBOOK, day), XLSX, workbook),
        price_files=(),
        report_place=context.files.locate(path(REPORT_PAGE)),
        workbook_place=context.files.locate(path(REPORT_WORKBOOK)),
    )
    message = address(context, letter, watchlist.to)
    page = render_page(
        morning,
        words,
        links,
        workbook_url=workbook_url,
        price_files={},
        against_each_rival=partial(judge_each_rival, today=day),
    )
    context.files.write(path(REPORT_WORKBOOK), workbook)
    context.files.write(path(REPORT_EMAIL), message.as_bytes())
    context.files.write(path(REPORT_PAGE), page)
    return message


def _replace_files(context: Context, day: date, contents: Mapping[str, bytes]) -> None:
    """Write the day's files, and delete the price files that only an earlier report of the day had."""
    for name in reversed(list(contents)):  # the page last, so that whoever finds it finds the rest
        context.files.write(report_file(day, name), contents[name])
    for name in (*NAMES.values(), LEFT_OUT_FILE):
        if name not in contents:
            context.files.delete(report_file(day, name))
