"""The sites whose prices come from a file, and for each the file in use, an upload and the way back."""

from collections.abc import Sequence
from functools import partial

from werkzeug import Response

from pricedawn.jobs.offers.list_proposals import ReplaceableList, replaceable_lists
from pricedawn.web.call import PageCall
from pricedawn.web.upload_steps import UploadSteps


def show(call: PageCall) -> Response:
    chosen = _chosen_list(call)
    if chosen:
        return _show_one(call, chosen)
    return _show_all(call)


def act(call: PageCall) -> Response:
    chosen = _chosen_list(call)
    if not chosen:
        return _show_all(call, call.words("lists.unknown"))
    return UploadSteps(
        call=call,
        subject=chosen,
        refuse=partial(_show_one, call, chosen),
        preview_template="price_list_preview.html",
        done="list_uploaded",
        query={"list": chosen.entry.key},
    ).act()


def _chosen_list(call: PageCall) -> ReplaceableList | None:
    return next((each for each in replaceable_lists(call.context) if each.entry.key == call.query("list")), None)


def _show_all(call: PageCall, problem: str | None = None) -> Response:
    """Name the last file that each could read, so that no URL is asked and no file is parsed."""
    lists = [(each.entry, each.versions.last_good.read()) for each in replaceable_lists(call.context)]
    return call.page("price_lists.html", 400 if problem else 200, problem=problem, lists=lists)


def _show_one(
    call: PageCall, chosen: ReplaceableList, problem: str | None = None, details: Sequence[str] = ()
) -> Response:
    contents, failure = chosen.in_use()
    versions = chosen.versions
    return call.page(
        "price_list.html",
        400 if problem else 200,
        problem=problem,
        details=details,
        entry=chosen.entry,
        contents=contents,
        failure=failure,
        is_upload=versions.upload_stands(),
        displaced=versions.displaced.read(),
        previous=(versions.previous if contents else versions.last_good).read(),
    )
