"""Doubtful pairs as rows of a spreadsheet, and the answers that come back in it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pricedawn.formats.table.columns import missing_column, place_of
from pricedawn.formats.table.reading import read_table
from pricedawn.formats.table.rows import FileTable
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.match.lexicon import answers
from pricedawn.model.money import money_field
from pricedawn.model.product import CatalogProblem, Product
from pricedawn.model.review import DoubtfulPair
from pricedawn.store.tables.offers import OFFERS
from pricedawn.text.tokens import fold

REVIEW_COLUMNS = (
    *("answer", "our_title", "their_title", "our_price", "their_price", "their_currency", "score", "reasons", "url"),
    *("site", "offer_id", "sku"),
)
_ADVICE = "If a spreadsheet changed it, format the column as text."
_NEEDED = ("site", "offer_id", "sku", "answer")


@dataclass(frozen=True)
class AnswersTaken:
    counts: Counter[str]  # of "yes", "no" and "undo"
    problems: list[CatalogProblem]


class _BadRow(Exception):
    """With the column and the cause."""


def review_record(pair: DoubtfulPair, currency: str) -> dict[str, object]:
    offer, match = pair.offer, pair.match
    values = (
        *(None, pair.product.title, offer.title, money_field(pair.product.price, currency)),
        *(money_field(offer.price, offer.currency), offer.currency, match.score, match.reasons, offer.url),
        *(pair.site_name, match.offer_id, match.sku),
    )
    return dict(zip(REVIEW_COLUMNS, values, strict=True))


def take_answers(context: Context, products: Sequence[Product], content: bytes, file: str) -> AnswersTaken:
    """Rows with no answer are passed over. A bad row is reported, and the others count."""
    table = read_table(content, file, REVIEW_COLUMNS)
    places = [_place(table, name) for name in _NEEDED]
    sites, skus = {site.name: site for site in load_sites(context)}, defaultdict(set)
    for product in products:
        skus[_retyped(product.sku)].add(product.sku)
    problems = list(table.problems)
    said: dict[tuple[str, str, str], set[str]] = {}
    for row in table.rows:
        # The apostrophe keeps a cell from being a formula.
        name, offer_id, sku, word = (row.cells[place].removeprefix("'") for place in places)
        try:
            if word:
                answer = _answer(word)
                name, sku = _site_name(sites, name), _sku(skus.get(_retyped(sku), set()), sku)
                _check_offer(context, sites[name], offer_id)
                said.setdefault((name, offer_id, sku), set()).add(answer)
                if len(said[name, offer_id, sku]) > 1:
                    raise _BadRow("answer", "an earlier row gives this pair another answer, so neither counts.")
        except _BadRow as error:
            problems.append(CatalogProblem(file=file, row=row.number, column=error.args[0], message=error.args[1]))
    counts: Counter[str] = Counter()
    for (name, offer_id, sku), (answer, *others) in said.items():
        if not others and answer == "undo":
            counts[answer] += undo(context, sites[name], offer_id, sku)
        elif not others:
            decide(context, sites[name], offer_id, sku, answer == "yes")
            counts[answer] += 1
    return AnswersTaken(counts, problems)


def _place(table: FileTable, name: str) -> int:
    if (place := place_of(table, name)) is None:
        raise missing_column(table, name, "Start from the file that `pricedawn review --export` writes.")
    return place


def _answer(word: str) -> str:
    if not (answer := answers().get(fold(word).strip(" .!"))):
        raise _BadRow("answer", f'"{word[:40]}" is no answer. Write yes, no or undo, or leave it blank.')
    return answer


def _retyped(sku: str) -> str:
    """What a spreadsheet leaves of "007"."""
    return sku.lstrip("0") if sku.isdigit() else sku


def _site_name(names: Collection[str], written: str) -> str:
    alike = [name for name in names if name.casefold() == written.casefold()]
    if written not in names and len(alike) != 1:
        raise _BadRow("site", f'no site is called "{written[:60]}".')
    return written if written in names else alike[0]


def _sku(alike: set[str], written: str) -> str:
    if written in alike:
        return written
    if len(alike) != 1:
        raise _BadRow("sku", f'the catalogue has no "{written[:60]}". {_ADVICE}')
    return next(iter(alike))


def _check_offer(context: Context, site: Site, offer_id: str) -> None:
    if not 0 < len(offer_id) < 200 or not context.store.get_many(OFFERS, site.key, [offer_id]):
        raise _BadRow("offer_id", f'{site.name} has no offer "{offer_id[:60]}". {_ADVICE}')
