"""Mail a short summary of last week, on Monday or on the first morning after."""

import logging
from urllib.parse import urlencode

from pricedawn.jobs.access.links import entry_link, public_address
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.market_files import DamagedHistory
from pricedawn.jobs.history.market_history import open_history
from pricedawn.jobs.history.period_answers import count_changes, figures_now_and_before
from pricedawn.jobs.history.selection import Selection
from pricedawn.jobs.morning.mailing import send_weekly, shop_wording
from pricedawn.language.errors import UserError
from pricedawn.model.access import Role
from pricedawn.model.mail import Delivery, mailbox_key, summary_email_name
from pricedawn.model.period import Period
from pricedawn.report.message import Letter
from pricedawn.report.period_summary import WeekSummary, summary_letter
from pricedawn.store.file_names import report_file

SUMMARY_EMAIL = "week.eml"
log = logging.getLogger(__name__)


def mail_summary(context: Context) -> Delivery | None:
    """Give None if nobody asked for it, or if last week has no morning to tell of."""
    readers = context.settings.report.weekly_to
    if not readers:
        return None
    week = Period.week_before(context.today)
    try:
        selection = Selection(history=open_history(context), period=week)
        if not selection.history.mornings(week.first, week.last):
            return None
        return send_weekly(
            context,
            summary_email_name(context.today),
            write=lambda: _letter(context, selection),
            to=readers,
            file=report_file(context.today, SUMMARY_EMAIL),
        )
    except DamagedHistory as error:
        log.warning("The weekly summary was not written. %s", error)
        return None


def _letter(context: Context, selection: Selection) -> Letter:
    now, before = figures_now_and_before(selection)
    changes = count_changes(selection)
    week = WeekSummary(
        shop=context.settings.shop.name,
        now=now,
        before=before,
        by_rivals=changes.by_rivals,
        by_us=changes.by_us,
        url=_page_link(context, selection.period),
    )
    return summary_letter(week, shop_wording(context.settings))


def _page_link(context: Context, week: Period) -> str | None:
    """Link to the week's page. A reader's link opens costs too, so it goes only to those who get one each morning."""
    settings = context.settings.report
    base = public_address(context)
    if not base or not set(map(mailbox_key, settings.weekly_to)) <= set(map(mailbox_key, settings.to)):
        return None
    try:
        link = entry_link(context, base, Role.READER, page="period")
    except UserError as error:
        log.warning("The weekly summary has no link. %s", error)
        return None
    return f"{link}&{urlencode({'from': week.first, 'to': week.last})}"
