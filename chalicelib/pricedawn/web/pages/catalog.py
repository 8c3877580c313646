"""The catalogue in use, the preview of another, and the way back to the previous one."""

from collections.abc import Sequence
from functools import partial

from werkzeug import Response

from pricedawn.jobs.catalog.proposals import ReplaceableCatalog
from pricedawn.web.call import PageCall
from pricedawn.web.upload_steps import UploadSteps


def show(call: PageCall, problem: str | None = None, details: Sequence[str] = ()) -> Response:
    subject = ReplaceableCatalog(call.context)
    catalog = subject.in_use()
    return call.page(
        "catalog.html",
        400 if problem else 200,
        problem=problem,
        details=details,
        catalog=catalog,
        is_upload=subject.versions.upload_stands(),
        displaced=subject.versions.displaced.read(),
        previous=subject.versions.previous.read(),
    )


def act(call: PageCall) -> Response:
    return UploadSteps(
        call=call,
        subject=ReplaceableCatalog(call.context),
        refuse=partial(show, call),
        preview_template="catalog_preview.html",
        done="uploaded",
    ).act()
