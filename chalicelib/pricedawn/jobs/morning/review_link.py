"""The email's ways into the review and the to-do list."""

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.links import expiry, public_address
from pricedawn.jobs.access.tokens import sign
from pricedawn.jobs.context import Context
from pricedawn.model.access import LinkGrant, Role


def review_link(context: Context) -> str | None:
    """Link to the page that mails an editor a link to the review. The email gets forwarded, so it can't edit itself."""
    base = public_address(context)
    if not base or not context.settings.web.editors:
        return None
    return f"{base}/access?t={_reader_token(context)}"


def todo_link(context: Context) -> str | None:
    """Link to the to-do list, for reading. From there an editor asks for a link that can approve."""
    base = public_address(context)
    if not base:
        return None
    return f"{base}/todo?t={_reader_token(context)}"


def _reader_token(context: Context) -> str:
    return sign(link_secret(context), LinkGrant(Role.READER, expiry(context, Role.READER)))
