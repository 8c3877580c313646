"""The WSGI application: find the route, check the link, and call the page."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request, Response
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.utils import import_string

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.links import public_address
from pricedawn.jobs.access.tokens import looks_like_token, verify
from pricedawn.jobs.context import Context
from pricedawn.jobs.watch.watchlists import linked_watchlist
from pricedawn.language.errors import UserError
from pricedawn.model.access import Role
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import Hosting, PageCall
from pricedawn.web.pages import access
from pricedawn.web.routes import Route, find_route, is_api_path

log = logging.getLogger(__name__)

_SMALL_FORM_BYTES = 20_000
_LONG_FORM_BYTES = 300_000
_MOST_FORM_FIELDS = 20


@dataclass(frozen=True)
class WebApplication:
    """Answers every request. Only a POST changes anything, every failure is a page, and no log line holds a token."""

    current_context: Callable[[], Context]  # asked for each request, so that new settings need no restart
    hosting: Hosting

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with Request(environ) as request:
            response = _respond(PageCall(self.current_context(), request, self.hosting))
        return response(environ, start_response)


def _respond(call: PageCall) -> Response:
    request = call.request
    try:
        _take_off_base_path(call)
        if is_api_path(request.path):
            answer: Callable[[PageCall], Response] = import_string(f"{__package__}.api.answering:answer")
            return answer(call)
        found = find_route(request.path)
        if not found:
            return call.notice(404, "no_link")
        route, variables = found
        if route.roles:
            call = _with_grant(call)
            refusal = _refusal_of_link(call, route.roles_for(request.method))
            if refusal:
                return refusal
        return _call_page(call, route, variables)
    except RequestEntityTooLarge:
        return call.notice(413, "too_large", size=call.hosting.body_limit_in_mb)
    except UserError as error:
        log.warning("%s %s: %s", request.method, request.path, error)
        return _failure_page(call, error)
    except Exception as error:
        log.exception("%s %s failed: %r", request.method, request.path, error)
        return call.notice(500, "failed")


def _take_off_base_path(call: PageCall) -> None:
    """Remove the path of the public address from the request's. A proxy in front of us may have done so already."""
    request = call.request
    if not find_route(request.path) and not is_api_path(request.path):
        base_path = urlsplit(public_address(call.context) or "").path
        request.path = request.path.removeprefix(base_path) or "/"


def _with_grant(call: PageCall) -> PageCall:
    """Add what the link's token grants. The secret is not even read for text that is no token."""
    token = call.query("t")
    if not looks_like_token(token):
        return call
    editors = call.context.settings.web.editors
    buyers = call.context.settings.opportunities.to
    grant = verify(link_secret(call.context), token, pair=call.pair, day=call.day, editors=editors, buyers=buyers)
    if grant and grant.is_limited:
        return replace(call, grant=grant, watchlist=linked_watchlist(call.context, grant.watchlist))
    return replace(call, grant=grant)


def _refusal_of_link(call: PageCall, roles: tuple[Role, ...]) -> Response | None:
    if not call.grant:
        return call.notice(403, "no_link")
    if call.grant.is_limited and not call.watchlist:
        return replace(call, grant=None).notice(410, "watchlist_changed")
    if not call.role:
        return access.expired(call, call.grant)
    if call.role not in roles:
        return call.notice(403, "not_for_watchlist" if call.watchlist else "not_allowed")
    return None


def _call_page(call: PageCall, route: Route, variables: dict[str, object]) -> Response:
    request = call.request
    if request.method not in route.methods:
        refusal = call.notice(405, "not_found")
        refusal.headers["Allow"] = ", ".join(route.methods)
        return refusal
    _limit_body(call, route)
    name = route.post if request.method == "POST" else route.get
    page: Callable[..., Response] = import_string(f"{__package__}.{name}")
    return page(call, **variables)


def _limit_body(call: PageCall, route: Route) -> None:
    """Refuse a body that is too large for the route, whether or not its page would read it."""
    limit = _SMALL_FORM_BYTES
    if route.takes_files:
        limit = call.hosting.body_limit
    elif route.has_long_form:
        limit = _LONG_FORM_BYTES
    call.request.max_content_length = limit
    call.request.max_form_parts = _MOST_FORM_FIELDS
    if (call.request.content_length or 0) > limit:
        raise RequestEntityTooLarge


def _failure_page(call: PageCall, error: UserError) -> Response:
    """Say that something went wrong. Only an editor is told the cause, which may name our files."""
    status = 503 if isinstance(error, StoreUnavailable) else 500
    if call.role is Role.EDITOR:
        return call.notice(status, "failed", detail=call.words.cause(error.problem))
    return call.notice(status, "failed")
