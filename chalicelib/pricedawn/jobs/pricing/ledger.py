"""Read the ledger of approved prices, and withdraw a batch."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.answer import Answer
from pricedawn.model.ledger import ApprovedPrice, Batch, BatchState, Outcome, Result, Task, TaskRecord
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import APPROVED_PRICES, BATCHES


def list_batches(context: Context) -> list[Batch]:
    """List every batch, the latest first."""
    return list(context.store.query(BATCHES, CONTROL))[::-1]


def find_batch(context: Context, batch_id: str) -> Batch:
    batch = context.store.get(BATCHES, CONTROL, batch_id) if batch_id else None
    if not batch:
        raise UserError(Problem.of("todo.no_batch", batch=batch_id))
    return batch


def prices_of(context: Context, batch: Batch) -> list[ApprovedPrice]:
    """List a batch's rows, by SKU."""
    return list(context.store.query(APPROVED_PRICES, batch.id))


def prices_approved_in(context: Context, answers: Mapping[str, Answer], skus: Iterable[str]) -> list[ApprovedPrice]:
    """Give the ledger's rows for those of the SKUs whose answer is an approval."""
    by_batch = defaultdict(list)
    for sku in skus:
        answer = answers.get(sku)
        if answer and answer.batch:
            by_batch[answer.batch].append(sku)
    prices: list[ApprovedPrice] = []
    for batch_id, members in by_batch.items():
        prices += context.store.get_many(APPROVED_PRICES, batch_id, members).values()
    return prices


def batch_state(batch: Batch, prices: Sequence[ApprovedPrice]) -> BatchState:
    """Say where a batch stands. It is applied, or undone, only if that holds for each of its prices."""
    if not batch.apply:
        return BatchState.WITHDRAWN if batch.undo else BatchState.APPROVED
    if batch.open_task:
        return BatchState.UNDOING if batch.open_task is Task.UNDO else BatchState.APPLYING
    if not batch.undo:
        is_whole = all(_is_written(price.applied) for price in prices)
        return BatchState.APPLIED if is_whole else BatchState.APPLY_UNFINISHED
    touched = [price for price in prices if price.applied and price.applied.may_have_changed_the_shop]
    is_whole = not batch.undo.problem and all(_is_back_at_old_price(price) for price in touched)
    return BatchState.UNDONE if is_whole else BatchState.UNDO_UNFINISHED


def _is_written(outcome: Outcome | None) -> bool:
    return outcome is not None and outcome.result is Result.WRITTEN


def _is_back_at_old_price(price: ApprovedPrice) -> bool:
    """Tell whether the undo wrote the old price, or found it there, as when our own write had never arrived."""
    found_there = price.undone is not None and price.undone.shop_price == price.old_price
    return found_there or _is_written(price.undone)


def withdraw_batch(context: Context, batch_id: str, *, by: str | None) -> Batch:
    """Take back a batch that we never sent to the shop. It stays in the ledger, and its rows return to the list."""
    found = find_batch(context, batch_id)
    now = context.clock.now()

    def withdrawn(stored: Batch | None) -> Batch:
        batch = stored or found
        if batch.apply:
            raise UserError(Problem.of("todo.already_applied"))
        return replace(batch, undo=batch.undo or TaskRecord(asked_by=by, asked_at=now, finished_at=now))

    return context.store.update(BATCHES, CONTROL, batch_id, withdrawn)
