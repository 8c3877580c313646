"""`pricedawn review`."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pricedawn.cli.output import notices, print_records, print_table, say, warn
from pricedawn.cli.target import open_context
from pricedawn.language.errors import UserError

if TYPE_CHECKING:
    from pricedawn.jobs.context import Context
    from pricedawn.model.pairing import Pairing, PairingAnswer
    from pricedawn.model.product import Product
    from pricedawn.model.review import PairQuestion

commands = typer.Typer()

_PROMPT = "The same product? [y]es, [n]o, [u]ndo the last, [q]uit, or Enter to skip: "


class _Question(NamedTuple):
    show: Callable[[], None]
    decide: Callable[[bool], bool | None]  # gives someone's earlier answer, if that stays
    undo: Callable[[], object]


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
    pairings = [] if text_matches or as_json else _waiting_pairings(context)
    if export:
        _export(records, export)
        if pairings:
            say(f"Pairs between suppliers and rivals are not in it: {len(pairings)}. `pricedawn review` asks them.")
    elif as_json:
        print_records(records)
    else:
        questions = [_about_our_product(context, pair) for pair in pairs]
        questions += [_about_a_supplier(context, pairing) for pairing in pairings]
        _ask(questions[:limit])


def _ask(questions: Sequence[_Question]) -> None:
    """Show one pair after another, and record each answer at once."""
    if not questions:
        say("No pair is in doubt.")
        return
    answered_places: list[int] = []
    answered_by_others: set[int] = set()
    place = 0
    while place < len(questions):
        say(f"\n{place + 1} of {len(questions)}")
        questions[place].show()
        answer = _read_answer()
        if answer == "quit":
            break
        if answer == "skip":
            place += 1
        elif answer in ("yes", "no"):
            earlier = questions[place].decide(answer == "yes")
            if earlier is None:
                answered_places.append(place)
            else:
                answered_by_others.add(place)
                say(f"Someone has already answered {'yes' if earlier else 'no'}, and that answer stays.")
            place += 1
        elif not answered_places:
            say("There is no answer to undo. `pricedawn review --decided` lists earlier ones.")
        else:
            place = answered_places.pop()
            questions[place].undo()
    left = len(questions) - len(answered_places) - len(answered_by_others)
    say(f"\nDecided: {len(answered_places)}. Left: {left}.")


def _about_our_product(context: "Context", question: "PairQuestion") -> _Question:
    from pricedawn.jobs.review.decisions import decide_unless_answered, undo
    from pricedawn.jobs.sites import find_site

    def decide(same: bool) -> bool | None:
        earlier = decide_unless_answered(context, question.offer, question.product.sku, same=same)
        return earlier.same if earlier else None

    return _Question(
        show=lambda: _show_pair(question, context.settings.shop.currency),
        decide=decide,
        undo=lambda: undo(context, find_site(context, question.site_name), question.pair.offer_id, question.pair.sku),
    )


def _about_a_supplier(context: "Context", pairing: "Pairing") -> _Question:
    from pricedawn.jobs.buying.answering import answer_pairing, undo_pairing

    return _Question(
        show=lambda: _show_pairing(pairing),
        decide=lambda same: None if answer_pairing(context, pairing, same=same, by=None) else not same,
        undo=lambda: undo_pairing(context, pairing),
    )


def _waiting_pairings(context: "Context") -> list["Pairing"]:
    """Give the last morning's doubtful pairs between a supplier and a rival."""
    from pricedawn.jobs.buying.buying_list import load_buying_list

    buying_list = load_buying_list(context)
    return buying_list.questions if buying_list else []


def _show_pairing(pairing: "Pairing") -> None:
    supplied, other = pairing.supplied, pairing.other
    rows = [
        ("Title", supplied.title, other.title),
        ("Brand", supplied.brand, other.brand),
        ("Barcode", supplied.gtin, other.gtin),
        ("Price", _price_cell(supplied.price, supplied.currency), _price_cell(other.price, other.currency)),
    ]
    print_table(["", f"Supplier ({supplied.site_name})", other.site_name], [row for row in rows if any(row[1:])])
    for url in filter(None, (supplied.url, other.url)):
        say(url)
    say("A yes makes it a product worth adding. It changes no verdict.")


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
        return
    print_table(["Site", "Offer", "SKU", "Same", "When"], [list(record.values()) for record in records])
    rows = [
        [*_names_of(answer.pairing), "yes" if answer.same else "no", answer.at.isoformat(timespec="seconds")]
        for answer in _answers_about_rivals(context)
    ]
    if rows:
        print_table(["Supplier", "Offer", "Rival's offer", "Same", "When"], rows)


def _answers_about_rivals(context: "Context") -> list["PairingAnswer"]:
    from pricedawn.jobs.buying.buying_list import load_buying_list

    buying_list = load_buying_list(context)
    answers = buying_list.pairing_answers.values() if buying_list else ()
    return [answer for answer in answers if not answer.pairing.is_with_ours]


def _names_of(pairing: "Pairing") -> tuple[str, str, str]:
    """Name a pair as `--undo` takes it."""
    return pairing.supplied.site_name, pairing.supplied.id, f"{pairing.other.site_name}:{pairing.other.id}"


def _undo(context: "Context", site_name: str, *, offer_id: str, sku: str) -> None:
    from pricedawn.jobs.buying.answering import undo_pairing
    from pricedawn.jobs.review.decisions import undo
    from pricedawn.jobs.sites import find_site

    if not undo(context, find_site(context, site_name), offer_id, sku):
        pairings = {_names_of(answer.pairing): answer.pairing for answer in _answers_about_rivals(context)}
        if (site_name, offer_id, sku) not in pairings:
            raise UserError("There is no such decision. `pricedawn review --decided` lists them.")
        undo_pairing(context, pairings[site_name, offer_id, sku])
    say("Undone.")
