"""`try-rules`: what other pricing rules would advise today."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import print_records, print_table, say, warn
from pricedawn.cli.target import open_context

if TYPE_CHECKING:
    from pricedawn.jobs.pricing.trial import RulesOutcome, Trial
    from pricedawn.report.wording import Wording

commands = typer.Typer()

_MOST_ROWS = 20


@commands.command("try-rules", rich_help_panel="Look inside")
def try_rules_command(
    call: typer.Context,
    file: Annotated[Path, typer.Argument(help="A TOML file whose [pricing] stands in for that of the settings.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print each product whose suggestion differs.")] = False,
) -> None:
    """Show what other pricing rules would advise on today's prices. It changes nothing."""
    from pricedawn.jobs.pricing.trial import try_rules
    from pricedawn.report.comparison_records import comparison_record
    from pricedawn.report.wording import wording_for
    from pricedawn.settings.parse import parse_pricing

    context = open_context(call)
    currency = context.settings.shop.currency
    trial = try_rules(context, parse_pricing(file.read_bytes(), str(file), context.settings))
    for notice in trial.notices:
        warn(notice)
    if trial.dropped_keys:
        warn(f"The trial runs without your {', '.join(trial.dropped_keys)}. To keep them, copy them into {file}.")
    words = wording_for("en", currency)
    if not as_json:
        _print_trial(trial, words)
        return
    print_records(
        comparison_record(tried, words) | {"suggested_now": comparison_record(current, words)["suggested_price"]}
        for current, tried in trial.differences
    )


def _print_trial(trial: "Trial", words: "Wording") -> None:
    current = _totals(trial.current, words)
    tried = _totals(trial.tried, words)
    print_table(("", "Current rules", "Tried rules"), [(name, current[name], tried[name]) for name in current])
    differences = trial.differences
    say(f"\nProducts with another suggestion: {len(differences):,}.")
    rows = []
    for before, after in differences[:_MOST_ROWS]:
        prices = (after.product.price, before.suggested_price, after.suggested_price)
        rows.append((after.product.sku, after.product.title, *map(words.money, prices)))
    if rows:
        print_table(("SKU", "Product", "Our price", "Current rules", "Tried rules"), rows)
    if len(differences) > _MOST_ROWS:
        say("--json lists them all.")


def _totals(outcome: "RulesOutcome", words: "Wording") -> dict[str, str]:
    from pricedawn.report.margin_lines import signed_money

    margin = outcome.margin
    by_sales = any(comparison.product.units_sold for comparison in outcome.comparisons)
    volume = "at today's sales" if by_sales else "on one unit of each"
    return {
        "Prices to lower": f"{len(outcome.actions.to_lower):,}",
        "Prices to raise": f"{len(outcome.actions.to_raise):,}",
        "No margin to win": f"{len(outcome.actions.stuck):,}",
        f"Margin, {volume}": signed_money(margin.total, words) if margin else "no change",
    }
