"""Mail the opportunities to the buyers, once a week."""

from email.utils import parseaddr

from pricedawn.jobs.access.links import buyer_link
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import in_own_copies, send_weekly, shop_wording
from pricedawn.model.mail import Delivery, weekly_email_name
from pricedawn.model.opportunity import Opportunities
from pricedawn.report.weekly_email import weekly_letter
from pricedawn.store.file_names import report_file

WEEKLY_EMAIL = "opportunities.eml"


def mail_weekly(context: Context, found: Opportunities) -> Delivery:
    """Send it on its weekday, or on the first morning after.

    With web pages, each buyer gets a copy with a link of their own. The copy that is kept has none.
    """
    settings = context.settings.opportunities
    words = shop_wording(context.settings)
    links = {parseaddr(buyer)[1].casefold(): buyer_link(context, buyer) for buyer in settings.to}
    if any(links.values()):
        context = in_own_copies(context, lambda to: weekly_letter(found, words, link=links.get(to.casefold())))
    return send_weekly(
        context,
        weekly_email_name(found.day, settings.day),
        write=lambda: weekly_letter(found, words),
        to=settings.to,
        file=report_file(found.day, WEEKLY_EMAIL),
    )
