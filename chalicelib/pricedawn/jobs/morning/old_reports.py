"""Keep old reports small, and delete those that the settings no longer ask for."""

import binascii
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta
from email import message_from_bytes, policy

from pricedawn.jobs.buying.weekly_email import WEEKLY_EMAIL
from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.kept_files import DECODING_ERRORS, KeptFile
from pricedawn.jobs.report_days import report_files_by_day
from pricedawn.report.message import dated_name
from pricedawn.report.old_page import without_expired_links
from pricedawn.report.price_file_notes import LEFT_OUT_FILE
from pricedawn.report.price_files import NAMES
from pricedawn.store import file_names
from pricedawn.store.file_names import REPORT_EMAIL, REPORT_PAGE, REPORT_WORKBOOK, report_file, split_report_name

EMAIL_STAYS_WHOLE_FOR = timedelta(days=7)
_MOST_DELETED_A_MORNING = 100  # reports, so that years of them don't delay the email

_PRICE_FILES = [name for key, name in NAMES.items() if not key.startswith("undo")]
_DELETED_FILES = (REPORT_EMAIL, WEEKLY_EMAIL, REPORT_WORKBOOK, LEFT_OUT_FILE, *_PRICE_FILES, REPORT_PAGE)
"""An undo file stays for good, and so does any file that we did not write. The page goes last, as it marks a report."""


def lighten_old_reports(context: Context) -> None:
    """Drop what old reports no longer need. It is safe to interrupt, and to repeat.

    Do it before today's report is written: people and scripts take the file written last for today's.
    """
    _once_old(context, file_names.WHOLE_EMAILS, age=EMAIL_STAYS_WHOLE_FOR, lighten=_drop_copied_attachments)
    links_have_expired = timedelta(days=context.settings.web.link_days + 1)
    _once_old(context, file_names.WHOLE_PAGES, age=links_have_expired, lighten=_drop_expired_links)
    for name in context.files.names(file_names.REPORT_COPIES):
        context.files.delete(name)


def delete_old_reports(context: Context) -> None:
    """Delete the reports that are older than `keep_days`. Do it after today's report is written.

    That many always stay, whatever their dates, so that a clock that is set ahead can't delete them all.
    """
    keep_days = context.settings.report.keep_days
    if keep_days is None:
        return
    names_by_day = report_files_by_day(context.files)
    days = sorted(day for day, names in names_by_day.items() if REPORT_PAGE in names and day <= context.today)
    for day in days[:-keep_days][:_MOST_DELETED_A_MORNING]:
        for folder, name in map(split_report_name, names_by_day[day]):
            if folder and name in _DELETED_FILES:
                context.files.delete(report_file(day, name, folder))
        for name in _DELETED_FILES:
            if name in names_by_day[day]:
                context.files.delete(report_file(day, name))


def _once_old(context: Context, list_name: str, *, age: timedelta, lighten: Callable[[Context, date], None]) -> None:
    """Lighten each report once, when it has reached that age. Only those that the list names: not release 0.1's."""
    waiting = KeptFile(context.files, list_name, list[date])
    days = {*(waiting.read() or ()), context.today}
    old_days = {day for day in days if context.today - day >= age}
    for day in old_days:
        lighten(context, day)
    waiting.write(sorted(days - old_days))


def _drop_expired_links(context: Context, day: date) -> None:
    name = report_file(day, REPORT_PAGE)
    page = context.files.read(name)
    if page is None:
        return
    with suppress(*DECODING_ERRORS, binascii.Error):  # a damaged page stays as it is
        lighter = without_expired_links(page, context.clock.now())
        if lighter != page:
            context.files.write(name, lighter)


def _drop_copied_attachments(context: Context, day: date) -> None:
    """Lighten the main report's email, and each watchlist's."""
    for path in context.files.names(f"{file_names.REPORTS}/{day}"):
        folder, name = split_report_name(path.removeprefix(report_file(day, "")))
        if name == REPORT_EMAIL:
            _lighten_email(context.files, day, folder)


def _lighten_email(files: Files, day: date, folder: str | None) -> None:
    """Drop each attachment that lies beside the email too, byte for byte."""
    content = files.read(report_file(day, REPORT_EMAIL, folder))
    if content is None:
        return
    message = message_from_bytes(content, policy=policy.SMTP)
    own_names = {dated_name(name, day): name for name in (REPORT_WORKBOOK, *NAMES.values())}
    copies = []
    for attachment in message.iter_attachments():
        name = own_names.get(attachment.get_filename(""))
        if name and attachment.get_payload(decode=True) == files.read(report_file(day, name, folder)):
            copies.append(attachment)
    if copies:
        message.set_payload([part for part in message.iter_parts() if part not in copies])
        files.write(report_file(day, REPORT_EMAIL, folder), message.as_bytes())
