"""The catalogue in use, and the upload of a new one."""

from collections.abc import Sequence

from werkzeug import Response

from pricedawn.jobs.catalog.loading import CatalogShrank, load_catalog, replace_catalog
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall


def show(call: PageCall, problem: str | None = None, *, details: Sequence[str] = (), shrank: bool = False) -> Response:
    """Show the catalogue's figures and the form. With `shrank`, the form has a box to accept a much smaller file."""
    try:
        catalog = load_catalog(call.context)
    except UserError:  # there is none yet, which an upload puts right
        catalog = None
    status = 400 if problem else 200
    return call.page("catalog.html", status, problem=problem, details=details, catalog=catalog, shrank=shrank)


def act(call: PageCall) -> Response:
    file = call.uploaded_file()
    if not file:
        return show(call, call.words("upload.no_file"))
    try:
        replace_catalog(call.context, file.name, file.content, accept_shrink=bool(call.field("smaller")))
    except CatalogShrank:
        return show(call, call.words("catalog.shrank"), shrank=True)
    except StoreUnavailable:  # no fault of the file
        raise
    except UserError as error:
        return show(call, call.words("upload.unreadable"), details=[call.words.cause(error.problem)])
    return call.redirect("catalog", done="uploaded")
