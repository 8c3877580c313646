"""The email's way into the review."""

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
    token = sign(link_secret(context), LinkGrant(Role.READER, expiry(context, Role.READER)))
    return f"{base}/access?t={token}"
