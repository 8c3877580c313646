"""Which page answers a request, and whose link opens it."""

import importlib
import logging
from dataclasses import dataclass, replace

from pricedawn.jobs.access.link_secret import link_secret
from pricedawn.jobs.access.tokens import looks_like_token, verify
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.bot_keys import DIRECTORY_PATH
from pricedawn.language.errors import UserError
from pricedawn.model.access import Role
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall
from pricedawn.web.forms import SMALL_FORM_BYTES
from pricedawn.web.messages import Request, Response
from pricedawn.web.pages import access

log = logging.getLogger(__name__)

_READERS, _EDITORS = (Role.READER, Role.EDITOR), (Role.EDITOR,)


@dataclass(frozen=True)
class _Route:
    module: str  # imported on first use, so that the bot's page and bad links stay cheap
    roles: tuple[Role, ...] | None  # None: open to all
    get: str = "show"
    post: str | None = None
    takes_files: bool = False


ROUTES = {
    "/bot": _Route("bot", None),
    DIRECTORY_PATH: _Route("bot", None, get="show_keys"),
    "/reports": _Route("reports", _READERS),
    "/report": _Route("reports", _READERS, get="show_report"),
    "/file": _Route("reports", _READERS, get="download"),
    "/workbook": _Route("reports", (Role.WORKBOOK,), get="download_workbook"),
    "/pair": _Route("pair", (Role.PAIR,), post="act"),
    "/access": _Route("access", _READERS, post="act"),
    "/review": _Route("review", _EDITORS, post="act"),
    "/decisions": _Route("review", _EDITORS, get="show_decisions", post="act"),
    "/doubts": _Route("doubts", _EDITORS, post="act"),
    "/urls": _Route("urls", _EDITORS, post="act", takes_files=True),
    "/ignored": _Route("ignored", _EDITORS, post="act"),
    "/catalog": _Route("catalog", _EDITORS, post="act", takes_files=True),
}


def respond(context: Context, request: Request) -> Response:
    """Only a POST changes anything. Every failure is a page, and no log line holds a token."""
    call = PageCall(context, request)
    if not (route := ROUTES.get(request.path)):
        return call.notice(404, "no_link")
    try:
        call = _with_grant(call) if route.roles else call
        return _refusal(call, route) or _answer(call, route)
    except UserError as error:
        log.warning("%s %s: %s", request.method, request.path, error)
        detail = str(error) if call.role is Role.EDITOR else None
        return call.notice(503 if isinstance(error, StoreUnavailable) else 500, "failed", detail)
    except Exception as error:
        log.exception("%s %s failed: %r", request.method, request.path, error)
        return call.notice(500, "failed")


def largest_body(context: Context, request: Request) -> int:
    """How many bytes of this request are worth reading."""
    route = ROUTES.get(request.path)
    try:
        uploading = route and route.takes_files and _with_grant(PageCall(context, request)).role is Role.EDITOR
    except UserError:
        uploading = False
    return request.body_limit if uploading else SMALL_FORM_BYTES


def _with_grant(call: PageCall) -> PageCall:
    if not looks_like_token(token := call.asked("t")):
        return call
    grant = verify(link_secret(call.context), token, call.pair, call.day, call.context.settings.web.editors)
    return replace(call, grant=grant)


def _refusal(call: PageCall, route: _Route) -> Response | None:
    request = call.request
    if route.roles:
        if not call.grant:
            return call.notice(403, "no_link")
        if not call.role:
            return access.expired(call, call.grant)
        if call.role not in route.roles:
            return call.notice(403, "not_allowed")
    methods = ("GET", "HEAD", "POST") if route.post else ("GET", "HEAD")
    if request.method not in methods:
        refusal = call.notice(405, "not_found")
        return replace(refusal, headers={**refusal.headers, "Allow": ", ".join(methods)})
    limit, announced = request.body_limit if route.takes_files else SMALL_FORM_BYTES, request.header("content-length")
    if max(len(request.body), int(announced[:18]) if announced.isdecimal() else 0) > limit:
        return call.notice(413, "too_large", size=request.body_limit // 10**6)
    return None


def _answer(call: PageCall, route: _Route) -> Response:
    module = importlib.import_module(f"pricedawn.web.pages.{route.module}")
    response: Response = getattr(module, route.post if route.post and call.request.method == "POST" else route.get)(
        call
    )
    return response
