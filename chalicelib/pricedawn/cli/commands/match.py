"""`pricedawn match` and `pricedawn model`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, say

if TYPE_CHECKING:
    from pricedawn.match.item import Item
    from pricedawn.model.match import Match
    from pricedawn.report.wording import Wording

commands = typer.Typer()


@commands.command(rich_help_panel="Look inside")
def match(
    catalog: Annotated[Path, typer.Argument(help='Our table: CSV or xlsx, with "sku" and "title".')],
    offers: Annotated[Path, typer.Argument(help='Their table, with "id" and "title".')],
    as_json: Annotated[bool, typer.Option("--json", help="One match a line, with its components.")] = False,
) -> None:
    """Match two tables of products. Brand, MPN, barcode, description and price help where they are given."""
    from pricedawn.jobs.matching.two_lists import read_items
    from pricedawn.jobs.user_files import read_named_file
    from pricedawn.match.matcher import match_items
    from pricedawn.report.comparison_records import match_record

    ours = read_items(read_named_file(catalog), str(catalog), "sku")
    theirs = read_items(read_named_file(offers), str(offers), "id")
    matches = match_items(ours, theirs)
    places = {item.key: place for place, item in enumerate(ours)}
    matches.sort(key=lambda found: (places[found.sku], found.kind, -found.score))
    if as_json:
        print_records(match_record(found, None) | {"reasons": found.reasons} for found in matches)
    else:
        _print_matches(matches, ours, theirs)


def _print_matches(matches: Sequence["Match"], ours: Sequence["Item"], theirs: Sequence["Item"]) -> None:
    from pricedawn.report.wording import wording_for

    words = wording_for("en", "USD")  # no amount is written with it
    our_titles = {item.key: item.title for item in ours}
    offers = {item.key: item for item in theirs}
    rows = []
    for found in matches:
        offer = offers[found.offer_id]
        why = _explain(found, offer, words)
        rows.append((our_titles[found.sku], offer.title, found.kind, f"{found.score:.2f}", why))
    print_table(["Ours", "Theirs", "Kind", "Score", "Why"], rows)
    matched_skus = {found.sku for found in matches if found.kind == "identical"}
    notices.print(f"{len(matched_skus):,} of {len(ours):,} products have an identical offer.")


def _explain(found: "Match", offer: "Item", words: "Wording") -> str:
    """Say in the report's words what made a pair identical, or what keeps it from being so."""
    from pricedawn.report.sentences import components_phrase, why_phrase

    why = why_phrase(found, words)
    if found.method == "text" and not found.reasons:
        why += f": {components_phrase(found, words)}"
    if found.size_ratio and offer.price:
        why += f": {offer.price / found.size_ratio:.2f} at our size"
    return why


@commands.command(hidden=True)
def model(source: Annotated[str | None, typer.Argument(help="Ignored.")] = None) -> None:
    """Do nothing. Matching once needed an embedding model, and older scripts still ask for it."""
    say("Matching no longer uses an embedding model, so there is nothing to fetch.")
