"""Mail the opportunities to the buyers, once a week."""

from pricedawn.compare.renegotiation import most_at_stake_first
from pricedawn.jobs.access.links import buyer_link
from pricedawn.jobs.buying.drafts import current_orders
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import in_own_copies, send_weekly, shop_wording
from pricedawn.model.mail import Delivery, mailbox_key, weekly_email_name
from pricedawn.model.opportunity import Opportunities
from pricedawn.report.message import Letter
from pricedawn.report.weekly_email import weekly_letter
from pricedawn.report.weekly_supplier_parts import supplier_parts
from pricedawn.store.file_names import report_file

WEEKLY_EMAIL = "opportunities.eml"


def mail_weekly(context: Context, found: Opportunities) -> Delivery:
    """Send it on its weekday, or on the first morning after.

    With web pages, each buyer gets a copy with a link of their own. The copy that is kept has none.
    """
    settings = context.settings.opportunities
    links = {mailbox_key(buyer): buyer_link(context, buyer) for buyer in settings.to}
    if any(links.values()):
        context = in_own_copies(context, lambda to: _letter(context, found, link=links.get(mailbox_key(to))))
    return send_weekly(
        context,
        weekly_email_name(found.day, settings.day),
        write=lambda: _letter(context, found, link=None),
        to=settings.to,
        file=report_file(found.day, WEEKLY_EMAIL),
    )


def _letter(context: Context, found: Opportunities, *, link: str | None) -> Letter:
    words = shop_wording(context.settings)
    losses = most_at_stake_first(found.products)
    drafted = current_orders(context, found)
    parts = supplier_parts(found.products, losses=losses, drafted=drafted, words=words, link=link)
    return weekly_letter(found, words, link=link, parts=list(parts))
