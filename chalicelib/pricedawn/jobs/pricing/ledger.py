"""Read the ledger of approved prices, and withdraw a batch."""

from dataclasses import replace

from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.ledger import ApprovedPrice, Batch, TaskRecord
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
