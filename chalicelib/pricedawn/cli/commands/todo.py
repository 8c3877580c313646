"""`todo`, `approve`, `snooze`, `dismiss`, `bring-back` and `price-files`: the to-do page's work, as commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say, warn
from pricedawn.cli.target import open_context
from pricedawn.cli.todo_options import (
    All,
    By,
    Skus,
    Where,
    choose_rows,
    filtered_rows,
    named_choices,
    open_todo,
    person,
)
from pricedawn.language.errors import UserError
from pricedawn.model.todo import SNOOZE_DAYS, Suggestion

if TYPE_CHECKING:
    from pricedawn.jobs.pricing.approving import CheckedChoice
    from pricedawn.jobs.pricing.todo_list import Todo

commands = typer.Typer()


@commands.command("todo", rich_help_panel="Change prices")
def list_todo(
    call: typer.Context,
    where: Where = None,
    as_json: Annotated[bool, typer.Option("--json", help="One record a line.")] = False,
) -> None:
    """List the prices that the latest report suggests, the most pressing first."""
    todo = open_todo(open_context(call))
    if todo.list.warning:
        warn(todo.list.warning)
    view, views = filtered_rows(todo, where)
    records = [_record(todo, row) for row in views[view]]
    if as_json:
        print_records(records)
        return
    columns = {"SKU": "sku", "Product": "title", "Ours": "our_price", "Suggested": "suggested_price"}
    columns |= {"Floor": "floor", "Rival": "rival", "Theirs": "rival_price", "Rule": "rule"}
    if records:
        print_table(list(columns), [[record[name] for name in columns.values()] for record in records])
    for row in views[view]:
        if row.rival_terms or row.note:
            say(f"{row.sku}: {row.rival_terms} {row.note}".replace("  ", " ").strip())
    counts = ", ".join(f"{len(rows)} {name}" for name, rows in views.items())
    say(f"The list of {todo.list.day}: {counts}.")


@commands.command(rich_help_panel="Change prices")
def approve(
    call: typer.Context,
    skus: Annotated[list[str] | None, typer.Argument(metavar="[SKU[=PRICE]]...", show_default=False)] = None,
    everything: All = False,
    where: Where = None,
    confirm: Annotated[
        bool,
        typer.Option(
            "--confirm", help="Accept a price under the floor, over the ceiling, or far from the suggested one."
        ),
    ] = False,
    by: By = None,
) -> None:
    """Enter suggested prices, or your own figures, in the ledger as one batch. It changes nothing in the shop."""
    from pricedawn.jobs.pricing import approving

    context = open_context(call)
    todo = open_todo(context)
    checked = approving.check_choices(context, todo, named_choices(todo, skus, everything=everything, where=where))
    ready = [entry for entry in checked if _is_ready(entry, confirm=confirm)]
    if skus and len(ready) < len(checked):
        raise UserError("Nothing was approved.")
    batch = approving.approve(context, todo, ready, by=person(by))
    if not batch:
        raise UserError("There is nothing to approve.")
    say(f"Approved: {batch.size}. Left out: {len(checked) - batch.size}. Batch: {batch.id}")
    if context.settings.apply:
        say(f"To change them in the shop, run `pricedawn apply {batch.id}`.")
    else:
        say(f"For files to import, run `pricedawn price-files FOLDER --batch {batch.id}`.")


@commands.command(rich_help_panel="Change prices")
def snooze(
    call: typer.Context,
    skus: Skus = None,
    everything: All = False,
    where: Where = None,
    days: Annotated[int, typer.Option(min=1, max=365, help="For so many days.")] = SNOOZE_DAYS,
    by: By = None,
) -> None:
    """Keep suggestions off the list, and out of the email, for some days."""
    from pricedawn.jobs.pricing import putting_aside

    context = open_context(call)
    todo = open_todo(context)
    rows = choose_rows(todo, skus, everything=everything, where=where)
    count = putting_aside.snooze(context, todo, rows, by=person(by), days=days)
    say(f"Snoozed: {count}. Already answered: {len(rows) - count}.")


@commands.command(rich_help_panel="Change prices")
def dismiss(
    call: typer.Context, skus: Skus = None, everything: All = False, where: Where = None, by: By = None
) -> None:
    """Keep suggestions off the list, and out of the email, until their rival moves."""
    from pricedawn.jobs.pricing import putting_aside

    context = open_context(call)
    todo = open_todo(context)
    rows = choose_rows(todo, skus, everything=everything, where=where)
    count = putting_aside.dismiss(context, todo, rows, by=person(by))
    say(f"Dismissed: {count}. Already answered: {len(rows) - count}.")


@commands.command(rich_help_panel="Change prices")
def bring_back(call: typer.Context, skus: Skus = None, everything: All = False, where: Where = None) -> None:
    """Undo a snooze or a dismissal. With --all, add --where view=snoozed or view=dismissed."""
    from pricedawn.jobs.pricing import putting_aside

    context = open_context(call)
    todo = open_todo(context)
    rows = choose_rows(todo, skus, everything=everything, where=where)
    count = putting_aside.bring_back(context, todo, rows)
    say(f"Back on the list: {count}. Neither snoozed nor dismissed: {len(rows) - count}.")


@commands.command(rich_help_panel="Change prices")
def price_files(
    call: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write them.")],
    batch: Annotated[str | None, typer.Option(help="This batch's prices, in place of the list's.")] = None,
    where: Where = None,
) -> None:
    """Write files for your shop to import, and those that undo them."""
    from pricedawn.jobs.pricing.chosen_files import file_name, files_of_batch, files_of_rows
    from pricedawn.jobs.pricing.ledger import find_batch
    from pricedawn.report.price_file_notes import CARRIES_STOCK

    if batch and where:
        raise UserError("Use --batch or --where, not both.")
    context = open_context(call)
    if batch:
        files = files_of_batch(context, find_batch(context, batch))
    else:
        todo = open_todo(context)
        view, views = filtered_rows(todo, where)
        files = files_of_rows(context, todo, view, views[view])
    for row in files.left_out_rows:
        warn(f"{row.sku} is left out. {row.reason}")
    if files.carries_stock:
        warn(str(CARRIES_STOCK))
    if not files.contents:
        raise UserError("No row can be put in a file.")
    paths = {key: folder / file_name(key, day=context.today, batch_id=batch) for key in files.contents}
    _refuse_to_overwrite(list(paths.values()))
    folder.mkdir(parents=True, exist_ok=True)
    for key, path in paths.items():
        path.write_bytes(files.contents[key])
        say(str(path))


def _is_ready(entry: "CheckedChoice", *, confirm: bool) -> bool:
    """Tell whether a price can be approved, and warn of the reason if it can't."""
    problem = entry.refusal or entry.mistake
    if problem:
        warn(f"{entry.choice.sku}: {problem}")
        return False
    if entry.warning and not confirm:
        warn(f"{entry.choice.sku}: {entry.warning} If you mean it, add --confirm.")
        return False
    return True


def _refuse_to_overwrite(paths: Sequence[Path]) -> None:
    for path in paths:
        if path.exists():
            raise UserError(f"{path} exists, and may be the only way to undo an import. Name another folder.")


def _record(todo: "Todo", row: Suggestion) -> dict[str, object]:
    from pricedawn.model.money import money_field

    currency = todo.list.currency
    answer = todo.answers.get(row.sku)
    return {
        "sku": row.sku,
        "title": row.title,
        "our_price": money_field(row.our_price, currency),
        "suggested_price": money_field(row.price, currency),
        "floor": money_field(row.floor, currency),
        "rival": row.rival,
        "rival_price": money_field(row.rival_price, currency),
        "rival_terms": row.rival_terms,
        "rival_url": row.rival_url,
        "rule": row.rule,
        "note": row.note,
        "answer": answer and answer.kind,
        "answered_by": answer and answer.by,
        "until": answer and answer.until,
        "batch": answer and answer.batch,
    }
