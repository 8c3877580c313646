"""Mail the opportunities to the buyers, once a week."""

from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import send_weekly, shop_wording
from pricedawn.model.mail import Delivery, weekly_email_name
from pricedawn.model.opportunity import Opportunities
from pricedawn.report.weekly_email import weekly_letter
from pricedawn.store.file_names import report_file

WEEKLY_EMAIL = "opportunities.eml"


def mail_weekly(context: Context, found: Opportunities) -> Delivery:
    """Send it on its weekday, or on the first morning after."""
    settings = context.settings.opportunities
    return send_weekly(
        context,
        weekly_email_name(found.day, settings.day),
        write=lambda: weekly_letter(found, shop_wording(context.settings)),
        to=settings.to,
        file=report_file(found.day, WEEKLY_EMAIL),
    )
