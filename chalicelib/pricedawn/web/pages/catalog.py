"""The catalogue in use, and the upload of a new one."""

from pricedawn.jobs.catalog.loading import CatalogShrank, load_catalog, replace_catalog
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response


def show(call: PageCall, problem: str | None = None, detail: str | None = None, *, shrank: bool = False) -> Response:
    try:
        catalog = load_catalog(call.context)
    except UserError:  # there is none yet, which an upload puts right
        catalog = None
    details = [detail] if detail else []
    status = 400 if problem else 200
    return call.page("catalog.html", status, problem=problem, details=details, catalog=catalog, shrank=shrank)


def act(call: PageCall) -> Response:
    if not (upload := call.form.upload):
        return show(call, call.words("upload.no_file"))
    try:
        replace_catalog(call.context, upload.name, upload.content, accept_shrink=bool(call.form["smaller"]))
    except CatalogShrank:
        return show(call, call.words("catalog.shrank"), shrank=True)
    except StoreUnavailable:
        raise
    except UserError as error:
        return show(call, call.words("upload.unreadable"), call.words.cause(error))
    return call.redirect("catalog", done="uploaded")
