"""`ledger` and `withdraw`."""

from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say
from pricedawn.cli.target import open_context
from pricedawn.cli.todo_options import By, person

if TYPE_CHECKING:
    from pricedawn.model.ledger import ApprovedPrice, Batch

commands = typer.Typer()

_BATCH_COLUMNS = {"Batch": "batch", "By": "approved_by", "Prices": "prices", "State": "state"}
_PRICE_COLUMNS = {"SKU": "sku", "From": "old_price", "To": "new_price", "Rival": "rival", "Theirs": "rival_price"}
_PRICE_COLUMNS |= {"Applied": "applied", "Undone": "undone", "Why": "problem"}


@commands.command(rich_help_panel="Change prices")
def ledger(
    call: typer.Context,
    batch: Annotated[str | None, typer.Argument(metavar="[BATCH]", show_default=False)] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One record a line, with all the evidence.")] = False,
) -> None:
    """List the batches of approved prices, the latest first, or the prices of one batch."""
    from pricedawn.jobs.pricing.ledger import batch_state, find_batch, list_batches, prices_of

    context = open_context(call)
    if batch:
        found = find_batch(context, batch)
        columns = _PRICE_COLUMNS
        records = [_price_record(found, price) for price in prices_of(context, found)]
    else:
        columns = _BATCH_COLUMNS
        records = [
            _batch_record(each) | {"prices": each.size, "state": batch_state(each, prices_of(context, each))}
            for each in list_batches(context)
        ]
    if as_json:
        print_records(records)
    elif records:
        print_table(list(columns), [[record[name] for name in columns.values()] for record in records])
    else:
        say("No price has been approved yet.")


@commands.command(rich_help_panel="Change prices")
def withdraw(call: typer.Context, batch: Annotated[str, typer.Argument(metavar="BATCH")], by: By = None) -> None:
    """Take back a batch that was never applied. Its suggestions return to the list."""
    from pricedawn.jobs.pricing.ledger import withdraw_batch

    withdraw_batch(open_context(call), batch, by=person(by))
    say("Withdrawn. If its prices were imported into the shop, import the undo file too.")


def _batch_record(batch: "Batch") -> dict[str, object]:
    return {"batch": batch.id, "approved_by": batch.approved_by, "approved_at": batch.approved_at}


def _price_record(batch: "Batch", price: "ApprovedPrice") -> dict[str, object]:
    from pricedawn.model.money import money_field

    evidence = price.evidence
    latest = price.undone or price.applied
    return _batch_record(batch) | {
        "sku": price.sku,
        "title": price.title,
        "old_price": money_field(price.old_price, batch.currency),
        "new_price": money_field(price.new_price, batch.currency),
        "suggested_price": money_field(evidence.suggested_price, batch.currency),
        "floor": money_field(evidence.floor, batch.currency),
        "rule": evidence.rule,
        "rival": evidence.rival,
        "rival_price": money_field(evidence.rival_price, batch.currency),
        "rival_terms": evidence.rival_terms,
        "rival_url": evidence.rival_url,
        "rival_seen_at": evidence.rival_seen_at,
        "applied": price.applied and price.applied.result,
        "undone": price.undone and price.undone.result,
        "problem": str(latest.problem) if latest and latest.problem else None,
    }
