"""`apply` and `undo`: write a batch of approved prices to the shop, and take it back."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import fail, print_table, say
from pricedawn.cli.target import open_context, stage_of
from pricedawn.cli.todo_options import By, person
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.model.ledger import Task

commands = typer.Typer()

BatchId = Annotated[str, typer.Argument(metavar="BATCH", help="A batch that `pricedawn ledger` lists.")]
_LOOK_EVERY_SECONDS = 5
_MOST_LOOKS = 180


@commands.command(rich_help_panel="Change prices")
def apply(call: typer.Context, batch: BatchId, by: By = None) -> None:
    """Write a batch of approved prices to your shop. Run it again to retry the rows that failed."""
    from pricedawn.jobs.pricing.applying import ask_to_apply
    from pricedawn.model.ledger import Task

    context = open_context(call)
    ask_to_apply(context, batch, by=person(by))
    _wait_until_done(call, context, batch)
    _show_outcomes(context, batch, Task.APPLY)


@commands.command(rich_help_panel="Change prices")
def undo(call: typer.Context, batch: BatchId, by: By = None) -> None:
    """Bring back, in your shop, the prices that a batch replaced."""
    from pricedawn.jobs.pricing.applying import ask_to_undo
    from pricedawn.model.ledger import Task

    context = open_context(call)
    ask_to_undo(context, batch, by=person(by))
    _wait_until_done(call, context, batch)
    _show_outcomes(context, batch, Task.UNDO)


def _wait_until_done(call: typer.Context, context: "Context", batch_id: str) -> None:
    """Do the work here, or on AWS wait for the worker, which alone should need the shop's key."""
    from pricedawn.jobs.pricing.ledger import find_batch
    from pricedawn.local.applying import finish_open_tasks

    if stage_of(call) is None:
        finish_open_tasks(context)
        return
    say("The stack starts on it within a minute, and goes on if you stop this command.")
    for _ in range(_MOST_LOOKS):
        if not find_batch(context, batch_id).open_task:
            return
        context.clock.sleep(_LOOK_EVERY_SECONDS)
    raise UserError("It has not ended yet. Run this command again to keep waiting, or see `fleet status`.")


def _show_outcomes(context: "Context", batch_id: str, task: "Task") -> None:
    """Print the rows that need a look, and the totals. Exit with status 1 if anything failed."""
    from pricedawn.jobs.pricing.applying import is_due
    from pricedawn.jobs.pricing.ledger import find_batch, prices_of
    from pricedawn.model.ledger import Result
    from pricedawn.model.money import money_field

    batch = find_batch(context, batch_id)
    counts = dict.fromkeys(("written", "skipped", "failed", "unconfirmed", "not tried"), 0)
    lines = []
    for row in prices_of(context, batch):
        outcome = row.outcome_of(task)
        if not outcome:
            counts["not tried"] += is_due(row, task, context.clock.now())
            continue
        result = "unconfirmed" if outcome.result is Result.STARTED else str(outcome.result)
        counts[result] += 1
        if outcome.result is not Result.WRITTEN:
            lines.append([row.sku, result, money_field(outcome.shop_price, batch.currency), outcome.problem])
    if lines:
        print_table(["SKU", "Outcome", "In the shop", "Why"], lines)
    totals = ", ".join(f"{count} {name}" for name, count in counts.items() if count or name == "written")
    say(f"Batch {batch.id}, {task}: {totals}.")
    record = batch.record_of(task)
    if record and record.problem:
        fail(str(record.problem))
    if counts["failed"] or counts["unconfirmed"] or counts["not tried"]:
        raise typer.Exit(1)
