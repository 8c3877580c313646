"""Mail the opportunities to the buyers, once a week."""

from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import address, send_once, shop_wording, was_sent
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.mail import Delivery, weekly_email_name
from pricedawn.model.opportunity import Opportunities
from pricedawn.report.weekly_email import weekly_letter
from pricedawn.store.file_names import report_file

WEEKLY_EMAIL = "opportunities.eml"


def mail_weekly(context: Context, found: Opportunities) -> Delivery:
    """Send it on its weekday, or on the first morning after. Until it has gone out, each morning writes it anew."""
    settings = context.settings.opportunities
    name = weekly_email_name(found.day, settings.day)
    if was_sent(context, name):
        return Delivery.ALREADY_SENT
    message = address(context, weekly_letter(found, shop_wording(context.settings)), settings.to)
    file = report_file(found.day, WEEKLY_EMAIL)
    context.files.write(file, message.as_bytes())
    try:
        return send_once(context, name, message)
    except UserError as error:
        problem = Problem.of("weekly_email.not_mailed", file=context.files.locate(file), cause=error.problem)
        raise UserError(problem) from error
