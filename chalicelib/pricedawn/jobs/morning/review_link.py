"""The email's ways into the review, the to-do list and the history."""

from pricedawn.jobs.access.links import entry_link, public_address
from pricedawn.jobs.context import Context
from pricedawn.model.access import Role


def review_link(context: Context) -> str | None:
    """Link to the page that mails an editor a link to the review. The email gets forwarded, so it can't edit itself."""
    if not context.settings.web.editors:
        return None
    return _reader_link(context, "access")


def todo_link(context: Context) -> str | None:
    """Link to the to-do list, for reading. From there an editor asks for a link that can approve."""
    return _reader_link(context, "todo")


def history_link(context: Context) -> str | None:
    return _reader_link(context, "period")


def _reader_link(context: Context, page: str) -> str | None:
    base = public_address(context)
    if not base:
        return None
    return entry_link(context, base, Role.READER, page=page)
