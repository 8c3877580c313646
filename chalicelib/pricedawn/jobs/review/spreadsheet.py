"""Write doubtful pairs as rows of a spreadsheet, and take the answers that come back in it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pricedawn.formats.table.columns import missing_column, place_of
from pricedawn.formats.table.reading import read_table
from pricedawn.formats.table.rows import FileTable
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.decisions import decide, undo
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.language.problem import Problem
from pricedawn.match.lexicon import answers
from pricedawn.model.money import money_field
from pricedawn.model.product import CatalogProblem, Product
from pricedawn.model.review import PairQuestion
from pricedawn.store.tables.offers import OFFERS
from pricedawn.text.names import sku_key
from pricedawn.text.tokens import fold

REVIEW_COLUMNS = (
    "answer",
    "our_title",
    "their_title",
    "our_price",
    "their_price",
    "their_currency",
    "score",
    "reasons",
    "url",
    "site",
    "offer_id",
    "sku",
)
_NEEDED_COLUMNS = ("site", "offer_id", "sku", "answer")
_LONGEST_OFFER_ID = 199  # a longer one can't be a key in the store


@dataclass(frozen=True)
class AnswersTaken:
    counts: Counter[str]  # of "yes", "no" and "undo"
    problems: list[CatalogProblem]


class _AnsweredPair(NamedTuple):
    site_name: str
    offer_id: str
    sku: str


class _BadAnswerRow(Exception):
    def __init__(self, column: str, cause: Problem) -> None:
        super().__init__(column, cause)
        self.column = column
        self.cause = cause


def review_record(pair: PairQuestion, currency: str) -> dict[str, object]:
    """Return a pair's row, with the keys of `REVIEW_COLUMNS`."""
    return {
        "answer": None,
        "our_title": pair.product.title,
        "their_title": pair.offer.title,
        "our_price": money_field(pair.product.price, currency),
        "their_price": money_field(pair.offer.price, pair.offer.currency),
        "their_currency": pair.offer.currency,
        "score": pair.match.score if pair.match else None,
        "reasons": pair.match.reasons if pair.match else (),
        "url": pair.offer.url,
        "site": pair.site_name,
        "offer_id": pair.offer.external_id,
        "sku": pair.product.sku,
    }


def take_answers(context: Context, products: Sequence[Product], content: bytes, file: str) -> AnswersTaken:
    """Record the answers in a filled-in file. Blank ones are skipped. A bad row is reported, and the others count."""
    table = read_table(content, file, REVIEW_COLUMNS)
    places = {name: _place_of_column(table, name) for name in _NEEDED_COLUMNS}
    finder = _PairFinder(context, products)
    problems = list(table.problems)
    answers_by_pair: dict[_AnsweredPair, set[str]] = defaultdict(set)
    for row in table.rows:
        # The export's apostrophe keeps a cell from being a formula.
        cells = {name: row.cells[place].removeprefix("'") for name, place in places.items()}
        if not cells["answer"]:
            continue
        try:
            answer = _read_answer(cells["answer"])
            pair = finder.find(cells["site"], cells["offer_id"], cells["sku"])
            answers_by_pair[pair].add(answer)
            if len(answers_by_pair[pair]) > 1:
                raise _BadAnswerRow("answer", Problem.of("review.two_answers"))
        except _BadAnswerRow as error:
            problems.append(CatalogProblem(file=file, row=row.number, column=error.column, cause=error.cause))

    counts: Counter[str] = Counter()
    for pair, given in answers_by_pair.items():
        if len(given) > 1:
            continue
        [answer] = given
        site = finder.sites[pair.site_name]
        if answer != "undo":
            decide(context, site, pair.offer_id, pair.sku, same=answer == "yes")
            counts[answer] += 1
        elif undo(context, site, pair.offer_id, pair.sku):
            counts[answer] += 1
    return AnswersTaken(counts, problems)


class _PairFinder:
    """Finds the site, offer and product that a row names, allowing for what a spreadsheet does to cells."""

    def __init__(self, context: Context, products: Sequence[Product]) -> None:
        self._store = context.store
        self.sites = {site.name: site for site in load_sites(context)}
        self._skus: dict[str, set[str]] = defaultdict(set)
        for product in products:
            self._skus[sku_key(product.sku)].add(product.sku)

    def find(self, site_name: str, offer_id: str, sku: str) -> _AnsweredPair:
        site = self._site(site_name)
        sku = self._sku(sku)
        if not 0 < len(offer_id) <= _LONGEST_OFFER_ID or not self._store.get_many(OFFERS, site.key, [offer_id]):
            cause = Problem.of("review.unknown_offer", site_name=site.name, offer_id=offer_id[:60])
            raise _BadAnswerRow("offer_id", cause)
        return _AnsweredPair(site.name, offer_id, sku)

    def _site(self, written: str) -> Site:
        if written in self.sites:
            return self.sites[written]
        alike = [site for site in self.sites.values() if site.name.casefold() == written.casefold()]
        if len(alike) != 1:
            raise _BadAnswerRow("site", Problem.of("review.unknown_site", site_name=written[:60]))
        return alike[0]

    def _sku(self, written: str) -> str:
        alike = self._skus.get(sku_key(written), set())
        if written in alike:
            return written
        if len(alike) != 1:
            raise _BadAnswerRow("sku", Problem.of("review.unknown_sku", sku=written[:60]))
        [sku] = alike
        return sku


def _place_of_column(table: FileTable, name: str) -> int:
    place = place_of(table, name)
    if place is None:
        raise missing_column(table, name, Problem.of("review.start_from_export"))
    return place


def _read_answer(word: str) -> str:
    """Turn a word of any language into "yes", "no" or "undo"."""
    answer = answers().get(fold(word).strip(" .!"))
    if not answer:
        raise _BadAnswerRow("answer", Problem.of("review.not_an_answer", word=word[:40]))
    return answer
