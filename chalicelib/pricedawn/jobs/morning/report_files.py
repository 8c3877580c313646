"""Render a morning into its folder."""

from collections.abc import Sequence
from datetime import date
from email.message import EmailMessage

from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import address, shop_wording
from pricedawn.model.morning import Morning
from pricedawn.report.email import morning_letter
from pricedawn.report.links import Links, NoLinks, web_link
from pricedawn.report.message import XLSX, Attachment
from pricedawn.report.opportunity_sheet import opportunity_sheet
from pricedawn.report.page import render_page
from pricedawn.report.price_files import NAMES, PriceFiles
from pricedawn.report.sheet import Sheet
from pricedawn.report.sheets import morning_sheets, problems_sheet, summary_lines
from pricedawn.report.workbook import render_workbook
from pricedawn.store.file_names import REPORT_EMAIL, REPORT_PAGE, REPORT_WORKBOOK, report_file


def write_report(
    context: Context, morning: Morning, prices: PriceFiles, links: Links | None, annexes: Sequence[Sheet] = ()
) -> tuple[tuple[str, ...], EmailMessage]:
    """The names of the files, and the email. Each annex becomes a sheet of the workbook and a part of the page."""
    words, day = shop_wording(context.settings), morning.day
    annexes = [*annexes, *([problems_sheet(morning, words)] if morning.catalog.problems else [])]
    offered = prices.contents if prices.changed else {}
    buying = [opportunity_sheet(morning.opportunities, words)] if morning.opportunities else []
    workbook = render_workbook(
        summary_lines(morning, words), [*morning_sheets(morning, words), *buying, *annexes], words
    )
    workbook_url = web_link(links.workbook(day)) if links else REPORT_WORKBOOK
    links = links or NoLinks()
    letter = morning_letter(
        morning,
        words,
        links,
        Attachment(f"report-{day}.xlsx", XLSX, workbook),
        [Attachment(NAMES[key].replace(".", f"-{day}."), "text/csv", content) for key, content in offered.items()],
        context.files.locate(report_file(day, REPORT_WORKBOOK)),
    )
    message = address(context, letter, context.settings.report.to)
    contents = {
        REPORT_PAGE: render_page(
            morning, words, links, workbook_url=workbook_url, price_files=offered, annexes=annexes
        ),
        REPORT_EMAIL: message.as_bytes(),
        REPORT_WORKBOOK: workbook,
        **{NAMES[key]: content for key, content in prices.contents.items()},
    }
    for name, content in reversed(contents.items()):  # whoever finds the page finds the rest
        context.files.write(report_file(day, name), content)
    for name in set(NAMES.values()) - contents.keys():
        context.files.delete(report_file(day, name))
    return tuple(report_file(day, name) for name in contents), message


def keep_undo_files(context: Context, day: date) -> None:
    """Our prices changed since today's earlier report, perhaps by its advice. Its undo files must outlive it."""
    stamp = context.clock.now().astimezone(context.settings.calendar.zone).strftime("%H%M%S")
    for name in (NAMES["undo"], NAMES["undo_sale"]):
        if content := context.files.read(report_file(day, name)):
            context.files.write(report_file(day, name.replace(".", f"-before-{stamp}.")), content)
