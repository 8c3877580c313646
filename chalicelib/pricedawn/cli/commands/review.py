"""`pricedawn review`."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pricedawn.cli.output import notices, print_records, print_table, say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.model.product import Product
    from pricedawn.model.review import PairQuestion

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
    text_matches: Annotated[
        bool, typer.Option("--text-matches", help="Check the matches by text that set a best rival price instead.")
    ] = False,
) -> None:
    """Say yes or no to doubtful matches, the most valuable first. A decision beats every score."""
    from pricedawn.jobs.catalog.loading import load_catalog
    from pricedawn.jobs.matching.all_sites import match_all
    from pricedawn.jobs.review.questions import review_queue
    from pricedawn.jobs.review.spreadsheet import review_record
    from pricedawn.model.review import QuestionList

    chosen_options = [option for option in (export, answers, decided, undo) if option]
    if len(chosen_options) > 1:
        raise UserError("Use one of --export, --from, --decided and --undo at a time.")
    context = open_context(call)
    if undo:
        site_name, offer_id, sku = undo
        _undo(context, site_name, offer_id=offer_id, sku=sku)
        return
    if decided:
        _list_decisions(context, as_json)
        return
    products = load_catalog(context).products
    if answers:
        _take_answers(context, products, answers)
        return
    match_all(context, products, skip_rerank=True)
    name = QuestionList.TEXT_MATCHES if text_matches else QuestionList.WAITING
    pairs = review_queue(context, products, limit, name=name)
    records = [review_record(pair, context.settings.shop.currency) for pair in pairs]
    if export:
        _export(records, export)
    elif as_json:
        print_records(records)
    else:
        _ask_about(context, pairs)


def _ask_about(context: "Context", pairs: Sequence["PairQuestion"]) -> None:
    """Show one pair after another, and record each answer at once."""
    from pricedawn.jobs.review.decisions import decide_unless_answered, undo
    from pricedawn.jobs.sites import load_sites

    if not pairs:
        say("No pair is in doubt.")
        return
    sites = {site.key: site for site in load_sites(context)}
    answered_places: list[int] = []
    answered_by_others: set[int] = set()
    place = 0
    while place < len(pairs):
        say(f"\n{place + 1} of {len(pairs)}")
        _show_pair(pairs[place], context.settings.shop.currency)
        answer = _read_answer()
        if answer == "quit":
            break
        if answer == "skip":
            place += 1
        elif answer in ("yes", "no"):
            question = pairs[place]
            earlier = decide_unless_answered(context, question.offer, question.product.sku, same=answer == "yes")
            if earlier:
                answered_by_others.add(place)
                say(f"Someone has already answered {'yes' if earlier.same else 'no'}, and that answer stays.")
            else:
                answered_places.append(place)
            place += 1
        elif not answered_places:
            say("There is no answer to undo. `pricedawn review --decided` lists earlier ones.")
        else:
            place = answered_places.pop()
            pair = pairs[place].pair
            undo(context, sites[pair.site], pair.offer_id, pair.sku)
    say(f"\nDecided: {len(answered_places)}. Left: {len(pairs) - len(answered_places) - len(answered_by_others)}.")


def _read_answer() -> str:
    """Prompt until the person types a word for "yes", "no", "undo", "skip" or "quit", and return that."""
    from pricedawn.match.lexicon import answers
    from pricedawn.text.tokens import fold

    # "s" is skip to some and sí to others, so it is neither.
    known = {word: answer for word, answer in answers().items() if word != "s"}
    known |= {"": "skip", "skip": "skip", "u": "undo", "q": "quit", "quit": "quit"}
    while True:
        try:
            typed = notices.input(_PROMPT, markup=False)
        except (EOFError, KeyboardInterrupt):
            return "quit"
        word = fold(typed).strip()
        if word in known:
            return known[word]
        say("That is no answer. Type y, n, u or q.")


def _show_pair(pair: "PairQuestion", currency: str) -> None:
    ours = pair.product
    theirs = pair.offer
    rows = [
        ("Title", ours.title, theirs.title),
        ("Brand", ours.brand, theirs.brand),
        ("MPN", ours.mpn, theirs.mpn),
        ("Barcode", ours.gtin, theirs.gtin),
        ("Price", _price_cell(ours.price, currency), _price_cell(theirs.price, theirs.currency)),
    ]
    filled_rows = [(label, our_cell, their_cell) for label, our_cell, their_cell in rows if our_cell or their_cell]
    print_table(["", f"Ours ({ours.sku})", pair.site_name], filled_rows)
    say(theirs.url)
    if pair.with_supplier:
        say("This is a supplier's offer, so it changes no verdict.")
    if pair.yes_turns_verdict:
        say(f"A yes turns the verdict from {pair.verdict} to {pair.verdict_after_yes}.")
    if pair.no_turns_verdict:
        say(f"A no turns the verdict from {pair.verdict} to {pair.verdict_after_no}.")
    if not pair.match:
        say("Someone pasted this URL for the product, but the page does not confirm it.")
        return
    if pair.match.reasons:
        say(f"They differ in: {', '.join(pair.match.reasons)}.")
    else:
        components = ", ".join(f"{name} {value:.2f}" for name, value in pair.match.components.items())
        say(f"Score {pair.match.score:.2f}: {components}.")


def _price_cell(price: Decimal | None, currency: str | None) -> str | None:
    from pricedawn.model.money import money_field

    if not price:
        return None
    return f"{money_field(price, currency)} {currency or ''}"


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
    from pricedawn.jobs.user_files import read_named_file

    outcome = take_answers(context, products, read_named_file(path), str(path))
    say(f"Yes: {outcome.counts['yes']}. No: {outcome.counts['no']}. Undone: {outcome.counts['undo']}.")
    for problem in outcome.problems:
        warn(str(problem))
    if outcome.problems:
        raise UserError("Some rows were not used. Correct them and run this again: the others will stay as they are.")


def _list_decisions(context: "Context", as_json: bool) -> None:
    from pricedawn.jobs.review.decisions import decisions

    records = [
        {
            "site": site.name,
            "offer_id": decision.offer_id,
            "sku": decision.sku,
            "answer": "yes" if decision.same else "no",
            "decided_at": decision.decided_at.isoformat(timespec="seconds"),
        }
        for site, decision in decisions(context)
    ]
    if as_json:
        print_records(records)
    else:
        print_table(["Site", "Offer", "SKU", "Same", "When"], [list(record.values()) for record in records])


def _undo(context: "Context", site_name: str, *, offer_id: str, sku: str) -> None:
    from pricedawn.jobs.review.decisions import undo
    from pricedawn.jobs.sites import find_site

    if not undo(context, find_site(context, site_name), offer_id, sku):
        raise UserError("There is no such decision. `pricedawn review --decided` lists them.")
    say("Undone.")
