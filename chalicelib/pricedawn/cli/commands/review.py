"""`pricedawn review`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.model.product import Product
    from pricedawn.model.review import DoubtfulPair

commands = typer.Typer()

_PROMPT = "The same product? [y]es, [n]o, [u]ndo the last, [q]uit, or Enter to skip: "


@commands.command(rich_help_panel="Every night")
def review(
    call: typer.Context,
    limit: Annotated[int | None, typer.Option(min=1, help="Only so many of the most valuable pairs.")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help='Write the pairs as CSV, with an empty "answer" column.')
    ] = None,
    answers: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Take yes, no or undo from that file, filled in.")
    ] = None,
    decided: Annotated[bool, typer.Option("--decided", help="List the decisions made so far.")] = False,
    undo: Annotated[
        tuple[str, str, str] | None, typer.Option(metavar="SITE OFFER SKU", help="Forget one decision.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="List, one record a line, and ask nothing.")] = False,
) -> None:
    """Say yes or no to doubtful matches, the most valuable first. A decision beats every score."""
    from pricedawn.jobs.catalog.loading import load_catalog
    from pricedawn.jobs.matching.all_sites import match_all
    from pricedawn.jobs.review.queue import review_queue
    from pricedawn.jobs.review.spreadsheet import review_record

    if sum(map(bool, (export, answers, decided, undo))) > 1:
        raise UserError("Use one of --export, --from, --decided and --undo at a time.")
    context = open_context(call)
    if decided or undo:
        return _undo(context, *undo) if undo else _list_decisions(context, as_json)
    products = load_catalog(context).products
    if answers:
        return _take_answers(context, products, answers)
    match_all(context, products, skip_rerank=True)
    pairs = review_queue(context, products, limit)
    records = [review_record(pair, context.settings.shop.currency) for pair in pairs]
    if export:
        return _export(records, export)
    return print_records(records) if as_json else _ask(context, pairs)


def _ask(context: "Context", pairs: Sequence["DoubtfulPair"]) -> None:
    from pricedawn.jobs.review.decisions import decide, undo
    from pricedawn.jobs.sites import load_sites

    sites = {site.key: site for site in load_sites(context)}
    answered: list[int] = []
    place = 0
    while place < len(pairs):
        say(f"\n{place + 1} of {len(pairs)}")
        _show(pairs[place], context.settings.shop.currency)
        if (answer := _answer()) == "quit":
            break
        if answer == "undo":
            if answered:
                match = pairs[place := answered.pop()].match
                undo(context, sites[match.site], match.offer_id, match.sku)
            continue
        if answer != "skip":
            match = pairs[place].match
            decide(context, sites[match.site], match.offer_id, match.sku, answer == "yes")
            answered.append(place)
        place += 1
    say(f"\nDecided: {len(answered)}. Left: {len(pairs) - len(answered)}." if pairs else "No pair is in doubt.")


def _answer() -> str:
    from pricedawn.match.lexicon import answers
    from pricedawn.text.tokens import fold

    # "s" is skip to some and sí to others, so it is neither.
    known = {word: answer for word, answer in answers().items() if word != "s"}
    known |= {"": "skip", "skip": "skip", "u": "undo", "q": "quit", "quit": "quit"}
    while True:
        try:
            if answer := known.get(fold(notices.input(_PROMPT, markup=False)).strip()):
                return answer
        except (EOFError, KeyboardInterrupt):
            return "quit"


def _show(pair: "DoubtfulPair", currency: str) -> None:
    from pricedawn.model.money import money_field

    ours, theirs, match = pair.product, pair.offer, pair.match
    sides = (ours.price, currency), (theirs.price, theirs.currency)
    rows = [
        ("Title", ours.title, theirs.title),
        ("Brand", ours.brand, theirs.brand),
        ("MPN", ours.mpn, theirs.mpn),
        ("Barcode", ours.gtin, theirs.gtin),
        ("Price", *(price and f"{money_field(price, code)} {code or ''}" for price, code in sides)),
    ]
    print_table(["", f"Ours ({ours.sku})", pair.site_name], (row for row in rows if any(row[1:])))
    say(theirs.url)
    parts = ", ".join(f"{name} {value:.2f}" for name, value in match.components.items())
    say(
        f"One barcode, but they differ in: {', '.join(match.reasons)}."
        if match.reasons
        else f"Score {match.score:.2f}: {parts}."
    )


def _export(records: Sequence[dict[str, object]], path: Path) -> None:
    from pricedawn.jobs.review.spreadsheet import REVIEW_COLUMNS
    from pricedawn.report.csv_table import write_csv

    if path.exists():
        raise UserError(f"{path} exists, and may hold answers. Name another file, or delete it.")
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark tells Excel that it is UTF-8
        write_csv(file, REVIEW_COLUMNS, records)
    say(f'Pairs in {path}: {len(records)}. Write yes or no under "answer", then run `pricedawn review --from {path}`.')


def _take_answers(context: "Context", products: Sequence["Product"], path: Path) -> None:
    from pricedawn.jobs.review.spreadsheet import take_answers

    outcome = take_answers(context, products, path.read_bytes(), str(path))
    say(f"Yes: {outcome.counts['yes']}. No: {outcome.counts['no']}. Undone: {outcome.counts['undo']}.")
    for problem in outcome.problems:
        warn(str(problem))
    if outcome.problems:
        raise UserError("Some rows were not used. Correct them and run this again: the others will stay as they are.")


def _list_decisions(context: "Context", as_json: bool) -> None:
    from pricedawn.jobs.review.decisions import decisions

    columns = ("site", "offer_id", "sku", "answer", "decided_at")
    rows = [
        (site.name, made.offer_id, made.sku, "yes" if made.same else "no", made.decided_at.isoformat("T", "seconds"))
        for site, made in decisions(context)
    ]
    if as_json:
        print_records(dict(zip(columns, row, strict=True)) for row in rows)
    else:
        print_table(["Site", "Offer", "SKU", "Same", "When"], rows)


def _undo(context: "Context", site: str, offer_id: str, sku: str) -> None:
    from pricedawn.jobs.review.decisions import undo
    from pricedawn.jobs.sites import find_site

    if not undo(context, find_site(context, site), offer_id, sku):
        raise UserError("There is no such decision. `pricedawn review --decided` lists them.")
    say("Undone.")
