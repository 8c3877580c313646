"""Do the ledger's open tasks in the shop. It may be stopped or killed at any point, and run again."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.apply_rows import RowWriter
from pricedawn.jobs.pricing.apply_turn import NotOurTurn, WritingTurn
from pricedawn.jobs.pricing.applying import asked_at, is_due, open_tasks
from pricedawn.jobs.pricing.ledger import find_batch, prices_of
from pricedawn.jobs.pricing.shop_connection import open_shop
from pricedawn.language.problem import Problem
from pricedawn.model.ledger import Batch, Task
from pricedawn.platforms.price_api import ShopError
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import BATCHES

_ROWS_AT_ONCE = 20  # few, so that only seconds pass between reading a price and writing it
_TASK_EXPIRES_AFTER = timedelta(days=1)  # so that a restored backup, or a laptop opened next week, writes nothing

log = logging.getLogger(__name__)


def do_open_tasks(
    context: Context,
    *,
    owner: str,
    is_alive: Callable[[str], bool] = lambda _: True,
    deadline: datetime | None = None,
) -> bool:
    """Work until no task is open, and give True. Give False at the deadline, or if another run is at work.

    `owner` names this run, and `is_alive` tells whether the run of another name still goes on.
    """
    turn = WritingTurn(context, owner)
    try:
        turn.take(is_alive)
        while tasks := open_tasks(context):
            if _is_past(context, deadline):
                return False
            batch, task = tasks[0]
            _work_on(turn, batch, task, deadline=deadline)
    except NotOurTurn:
        return False
    finally:
        turn.give_back()
    return True


def _work_on(turn: WritingTurn, batch: Batch, task: Task, *, deadline: datetime | None) -> None:
    """Do the task and close it. It stays open if the deadline comes first, or an undo takes its place."""
    context = turn.context
    asked = asked_at(batch, task)
    rows = [row for row in prices_of(context, batch) if is_due(row, task, asked)]
    if not rows:
        _close(context, batch, task, problem=None)
        return
    if context.clock.now() - asked > _TASK_EXPIRES_AFTER:
        _close(context, batch, task, problem=Problem.of("apply.asked_long_ago"))
        return
    try:
        shop = open_shop(context, turn, batch.currency)
        writer = RowWriter(context=context, shop=shop, task=task, currency=batch.currency)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            if _is_past(context, deadline) or find_batch(context, batch.id).open_task is not task:
                return
            writer.do(rows[start : start + _ROWS_AT_ONCE])
    except ShopError as error:
        log.info("Batch %s stopped: %s", batch.id, error.problem)
        _close(context, batch, task, problem=error.problem)
    else:
        _close(context, batch, task, problem=None)


def _close(context: Context, batch: Batch, task: Task, *, problem: Problem | None) -> None:
    now = context.clock.now()

    def closed(stored: Batch | None) -> Batch:
        stored = stored or batch
        if task is Task.UNDO and stored.apply and not stored.apply.finished_at:  # the undo cut it short
            stored = replace(stored, apply=replace(stored.apply, finished_at=now))
        record = stored.record_of(task)
        assert record
        return stored.with_record(task, replace(record, finished_at=now, problem=problem))

    context.store.update(BATCHES, CONTROL, batch.id, closed)


def _is_past(context: Context, deadline: datetime | None) -> bool:
    return deadline is not None and context.clock.now() >= deadline
