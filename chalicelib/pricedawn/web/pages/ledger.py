"""The ledger of approved prices, where a batch is applied, undone or withdrawn."""

from werkzeug import Response

from pricedawn.jobs.pricing.applying import ask_to_apply, ask_to_undo, can_apply, is_due
from pricedawn.jobs.pricing.ledger import batch_state, find_batch, list_batches, prices_of, withdraw_batch
from pricedawn.language.errors import UserError
from pricedawn.model.ledger import ApprovedPrice, Result, Task
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.web.call import PageCall

_BATCHES_PER_PAGE = 20
_PRICES_PER_PAGE = 100
_ACTIONS = {"apply": ask_to_apply, "undo": ask_to_undo, "withdraw": withdraw_batch}


def show(call: PageCall, problem: str | None = None) -> Response:
    """List the batches, or show the one that the address names."""
    if not call.query("batch"):
        return _show_all(call)
    try:
        batch = find_batch(call.context, call.query("batch"))
    except StoreUnavailable:
        raise
    except UserError as error:
        return _show_all(call, call.words.cause(error.problem))
    prices = prices_of(call.context, batch)
    task = Task.UNDO if batch.undo else Task.APPLY
    return call.page(
        "batch.html",
        409 if problem else 200,
        problem=problem,
        batch=batch,
        state=batch_state(batch, prices),
        listed=call.paginate(sorted(prices, key=_was_written), _PRICES_PER_PAGE),
        can_write=can_apply(call.context),
        can_retry=any(is_due(price, task, call.context.clock.now()) for price in prices),
    )


def act(call: PageCall) -> Response:
    action = call.field("do")
    if action not in _ACTIONS:
        return call.notice(400, "not_found")
    try:
        batch = _ACTIONS[action](call.context, call.query("batch"), by=call.editor)
    except StoreUnavailable:
        raise
    except UserError as error:
        return show(call, call.words.cause(error.problem))
    return call.redirect("ledger", batch=batch.id, done="withdrawn" if action == "withdraw" else "")


def _show_all(call: PageCall, problem: str | None = None) -> Response:
    listed = call.paginate(list_batches(call.context), _BATCHES_PER_PAGE)
    states = {
        batch.id: batch_state(batch, prices_of(call.context, batch) if batch.apply else ()) for batch in listed.items
    }
    return call.page("ledger.html", 404 if problem else 200, problem=problem, listed=listed, states=states)


def _was_written(price: ApprovedPrice) -> bool:
    latest = price.undone or price.applied
    return latest is not None and latest.result is Result.WRITTEN
