"""The jobs' way to ask a service, or for one of the merchant's own files."""

from collections.abc import Mapping

from pricedawn.fetch.limits import Limits
from pricedawn.fetch.services import ServiceAnswer, ServiceRequest, Unreachable, ask_service, without_secrets
from pricedawn.jobs.context import Context

__all__ = ["ServiceAnswer", "Unreachable", "ask", "without_secrets"]


def ask(
    context: Context,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
    max_bytes: int = 5_000_000,
    max_seconds: float = 30,
) -> ServiceAnswer:
    """Make a GET, or a POST of `form`, under the bot's name. Raise `Unreachable` if no whole answer comes."""
    request = ServiceRequest(
        url=url,
        user_agent=context.settings.bot.user_agent,
        headers=headers or {},
        form=form,
        limits=Limits(max_bytes, max_seconds),
        allow_private_redirects=context.settings.crawl.allow_private_addresses,
    )
    return ask_service(request)
