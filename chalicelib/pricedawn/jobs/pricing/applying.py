"""Ask for a batch of approved prices to be written to the shop, or undone.

Asking only opens a task in the ledger, so it is quick and needs no secret. `apply_tasks.py` does the work.
"""

from datetime import datetime

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.ledger import find_batch, prices_of
from pricedawn.jobs.pricing.outdated_approvals import outdated_approvals
from pricedawn.jobs.pricing.todo_list import load_todo, price_answers
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.ledger import ApprovedPrice, Batch, Outcome, Result, Task, TaskRecord
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import APPROVED_PRICES, BATCHES

APPLY_JOB = "apply"  # stored, in the name of its ticket on AWS


def can_apply(context: Context) -> bool:
    """Tell whether the settings name a shop to write to."""
    return context.settings.apply is not None


def ask_to_apply(context: Context, batch_id: str, *, by: str | None) -> Batch:
    """Open the task of writing the batch. Asked again, it tries only the rows that failed or were not reached.

    A price whose approval is out of date is skipped, and returns to the to-do list.
    """
    return _ask(context, batch_id, Task.APPLY, by=by)


def ask_to_undo(context: Context, batch_id: str, *, by: str | None) -> Batch:
    """Open the task of bringing back the prices that the batch replaced. It ends any applying that is under way."""
    return _ask(context, batch_id, Task.UNDO, by=by)


def open_tasks(context: Context) -> list[tuple[Batch, Task]]:
    """List what is still to be done in the shop, in the order in which it was asked for."""
    if not can_apply(context):
        return []
    tasks = [(batch, batch.open_task) for batch in context.store.query(BATCHES, CONTROL) if batch.open_task]
    return sorted(tasks, key=lambda each: asked_at(*each))


def asked_at(batch: Batch, task: Task) -> datetime:
    """Give the time at which a task of the batch was last asked for."""
    record = batch.record_of(task)
    assert record
    return record.asked_at


def is_due(row: ApprovedPrice, task: Task, asked: datetime) -> bool:
    """Tell whether a task that was asked for at that time has work on the row.

    A row that failed is tried again only if a person has asked again since.
    """
    if task is Task.UNDO and not (row.applied and row.applied.may_have_changed_the_shop):
        return False
    outcome = row.outcome_of(task)
    if outcome is None or outcome.result is Result.STARTED:
        return True
    return outcome.result is Result.FAILED and outcome.at <= asked


def _ask(context: Context, batch_id: str, task: Task, *, by: str | None) -> Batch:
    if not can_apply(context):
        raise UserError(Problem.of("apply.off"))
    found = find_batch(context, batch_id)
    if task is Task.APPLY and not found.undo and not found.open_task:
        _skip_outdated(context, found)
    now = context.clock.now()
    has_work = any(is_due(row, task, now) for row in prices_of(context, found))

    def opened(stored: Batch | None) -> Batch:
        batch = stored or found
        if task is Task.APPLY and batch.undo:
            raise UserError(Problem.of("apply.undone"))
        if task is Task.UNDO and not batch.apply:
            raise UserError(Problem.of("apply.never_applied"))
        earlier = batch.record_of(task)
        if earlier and not (earlier.finished_at and has_work):
            return batch
        return batch.with_record(task, TaskRecord(asked_by=by, asked_at=now))

    return context.store.update(BATCHES, CONTROL, found.id, opened)


def _skip_outdated(context: Context, batch: Batch) -> None:
    """Skip the outdated rows, except those that may have reached the shop: only reading it can settle those."""
    now = context.clock.now()
    unsent = [
        row
        for row in prices_of(context, batch)
        if is_due(row, Task.APPLY, now) and not (row.applied and row.applied.may_have_changed_the_shop)
    ]
    todo = load_todo(context)
    if not unsent or not todo:
        return
    products = {product.sku: product for product in load_catalog(context).products}
    outdated = outdated_approvals(context, todo, unsent, products)
    skipped = [
        row.with_outcome(Task.APPLY, Outcome(result=Result.SKIPPED, at=now, problem=outdated[row.sku]))
        for row in unsent
        if row.sku in outdated
    ]
    context.store.put(APPROVED_PRICES, skipped)
    price_answers(context).change(outdated, lambda _, answer: None if answer and answer.batch == batch.id else answer)
