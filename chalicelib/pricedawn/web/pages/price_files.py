"""Price files of a batch, or of the to-do list's current filter."""

from werkzeug import Response

from pricedawn.jobs.pricing.chosen_files import file_name, files_of_batch, files_of_rows
from pricedawn.jobs.pricing.ledger import find_batch
from pricedawn.jobs.pricing.todo_filter import rows_by_view
from pricedawn.jobs.pricing.todo_list import load_todo
from pricedawn.language.errors import UserError
from pricedawn.model.todo import View
from pricedawn.report.price_file_notes import CARRIES_STOCK
from pricedawn.report.price_files import NAMES, PriceFiles
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall
from pricedawn.web.headers import CSV, download_headers
from pricedawn.web.todo_address import filter_of, view_of, view_query

_MOST_LEFT_OUT_SHOWN = 200


def show(call: PageCall) -> Response:
    """List the files and the rows that they leave out, or answer with the file that the address names."""
    try:
        files = _files(call)
    except StoreUnavailable:
        raise
    except UserError as error:
        return _refusal(call, call.words.cause(error.problem))
    if not files:
        return call.redirect("todo")
    if call.query("file") in files.contents:
        return _download(call, files, call.query("file"))
    batch_id = call.query("batch")
    return call.page(
        "price_files.html",
        files=files,
        labels={key: NAMES[key].removesuffix(".csv").replace("-", "_") for key in files.contents},
        left_out=files.left_out_rows[:_MOST_LEFT_OUT_SHOWN],
        warning=CARRIES_STOCK if files.carries_stock else None,
        approved=bool(batch_id) or view_of(call) is View.APPROVED,
        source={"batch": batch_id} if batch_id else view_query(call),
    )


def _files(call: PageCall) -> PriceFiles | None:
    if call.query("batch"):
        return files_of_batch(call.context, find_batch(call.context, call.query("batch")))
    todo = load_todo(call.context)
    if not todo:
        return None
    view = view_of(call)
    return files_of_rows(call.context, todo, view, rows_by_view(todo, filter_of(call))[view])


def _download(call: PageCall, files: PriceFiles, key: str) -> Response:
    if max(map(len, files.contents.values())) > call.hosting.body_limit:  # never the new prices without their undo
        return _refusal(call, call.words("price_files.too_large"))
    name = file_name(key, day=call.context.today, batch_id=call.query("batch"))
    return Response(files.contents[key], headers=download_headers(name, CSV))


def _refusal(call: PageCall, text: str) -> Response:
    return call.page("notice.html", 409, title=call.words("price_files.title"), text=text, detail="")
