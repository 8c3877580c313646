"""The catalogue in use, the preview of another, and the way back to the previous one."""

from collections.abc import Sequence

from werkzeug import Response

from pricedawn.catalog.differences import LARGE_MOVE
from pricedawn.jobs.catalog import loading, proposals
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall


def show(call: PageCall, problem: str | None = None, *, details: Sequence[str] = ()) -> Response:
    context = call.context
    catalog = proposals.catalog_in_use(context)
    return call.page(
        "catalog.html",
        400 if problem else 200,
        problem=problem,
        details=details,
        catalog=catalog,
        is_upload=loading.upload_stands(context),
        displaced=loading.displaced_file(context).read(),
        previous=loading.previous_file(context).read(),
    )


def act(call: PageCall) -> Response:
    try:
        if call.field("do") in ("confirm", "cancel"):
            return _settle(call)
        source = _chosen_source(call)
        if not source:
            return show(call, call.words("upload.no_file"))
        return _preview(call, source)
    except StoreUnavailable:  # no fault of the file
        raise
    except UserError as error:
        return show(call, call.words("upload.unreadable"), details=[call.words.cause(error.problem)])


def _chosen_source(call: PageCall) -> UserFile | None:
    if call.field("do") == "previous":
        return loading.previous_file(call.context).read()
    if call.field("do") == "newest":
        return loading.configured_source(call.context, fresh=False)
    file = call.uploaded_file()
    if not file:
        return None
    return loading.uploaded_source(call.context, file.name, file.content)


def _preview(call: PageCall, source: UserFile, problem: str | None = None) -> Response:
    preview = proposals.propose(call.context, source)
    status = 400 if problem else 200
    return call.page("catalog_preview.html", status, problem=problem, preview=preview, large_move=LARGE_MOVE)


def _settle(call: PageCall) -> Response:
    """Confirm or drop the file that a preview showed."""
    source = proposals.proposed_source(call.context, call.field("proposal"))
    if call.field("do") == "cancel":
        if source:
            proposals.drop_proposal(call.context)
        return call.redirect("catalog")
    if not source:
        return show(call, call.words("catalog.proposal_gone"))
    try:
        proposals.confirm(call.context, source, accept_warnings=bool(call.field("accept")))
    except loading.CatalogLooksSpoiled:
        return _preview(call, source, call.words("catalog.needs_tick"))
    return call.redirect("catalog", done="uploaded")
