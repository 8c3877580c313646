"""Read a part of the last morning's result. Nothing is worked out, and neither the store nor the catalogue is read.

It is the result as of `made_at`, as that morning's report has it. Whoever shows it must say so. For figures as of now,
call `compare_catalog`, which uses the same file for as long as nothing has changed.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import DECODING_ERRORS
from pricedawn.jobs.morning.result_file import (
    ComparisonEntry,
    StoredResult,
    comparisons_at,
    opportunities_at,
    result_file,
    supplied_at,
)
from pricedawn.language.errors import UserError
from pricedawn.model.comparison import Comparison, Verdict
from pricedawn.model.gtin import Gtin
from pricedawn.model.opportunity import Opportunity, OpportunityKind
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.settings.watch import Watchlist
from pricedawn.text.names import name_key, search_for

T = TypeVar("T")


class DamagedResult(UserError):
    """A part of the stored result can't be decoded."""


@dataclass(frozen=True, kw_only=True)
class ResultFilter:
    """A product must fit every field that is set."""

    products: Sequence[ProductFilter] = ()  # it must fit each
    verdicts: Collection[Verdict] = ()  # any of these
    rivals: Collection[str] = ()  # by name: any of these lists this very product
    search: str = ""  # every word must be in the SKU, the title, the brand or the barcode
    watchlist: Watchlist | None = None  # a rival that it doesn't follow lists nothing


EVERYTHING = ResultFilter()


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int  # that fit the filter, on all pages


def latest_result(context: Context) -> "LatestResult | None":
    """Open the result, or give None if no morning has left a readable one in the shop's currency."""
    stored = result_file(context.files).read_once()
    if not stored or stored.currency != context.settings.shop.currency:
        return None
    return LatestResult(stored)


class LatestResult:
    """Each method may raise DamagedResult. A `limit` of None gives all that there is from `start` on."""

    def __init__(self, stored: StoredResult) -> None:
        self._stored = stored
        self.day = stored.day
        self.made_at = stored.inputs.taken_at
        self.buying = stored.buying  # what opportunities rest on; None if the morning looked for none, or failed to
        self.opportunity_entries = stored.opportunities
        self.supplied_entries = stored.supplied

    def comparisons(
        self, wanted: ResultFilter = EVERYTHING, *, start: int = 0, limit: int | None = None
    ) -> Page[Comparison]:
        """Give comparisons in the catalogue's order."""
        places = self.places(wanted)
        return Page(self.comparisons_at(places[start:][:limit]), len(places))

    def with_sku(self, sku: str, wanted: ResultFilter = EVERYTHING) -> Comparison | None:
        places = [place for place, entry in self._fitting(wanted) if entry.sku == sku]
        return next(iter(self.comparisons_at(places)), None)

    def with_barcode(self, barcode: Gtin, wanted: ResultFilter = EVERYTHING) -> list[Comparison]:
        """Give our products that have this barcode. A catalogue may give one to several SKUs."""
        return self.comparisons_at([place for place, entry in self._fitting(wanted) if entry.gtin == barcode])

    def opportunities(
        self,
        wanted: ResultFilter = EVERYTHING,
        *,
        kinds: Collection[OpportunityKind] = (),
        start: int = 0,
        limit: int | None = None,
    ) -> Page[Opportunity]:
        """Give opportunities in the report's order. With a filter, only those about products of ours that fit it."""
        places = self.opportunity_places(wanted, kinds=kinds)
        return Page(self.opportunities_at(places[start:][:limit]), len(places))

    def rival_names(self) -> set[str]:
        """Name the rivals that list any of our products."""
        return {name for entry in self._stored.products for name in entry.rivals}

    def places(self, wanted: ResultFilter) -> list[int]:
        """Find the products that fit, for a reader that decodes them a few at a time with `comparisons_at`."""
        return [place for place, _ in self._fitting(wanted)]

    def opportunity_places(self, wanted: ResultFilter, *, kinds: Collection[OpportunityKind] = ()) -> list[int]:
        entries = list(enumerate(self._stored.opportunities))
        if wanted != EVERYTHING:
            skus = {entry.sku for _, entry in self._fitting(wanted)}
            entries = [(place, entry) for place, entry in entries if entry.sku in skus]
        return [place for place, entry in entries if not kinds or entry.kind in kinds]

    def opportunities_at(self, places: Sequence[int]) -> list[Opportunity]:
        with _naming_damage():
            return opportunities_at(self._stored, places)

    def supplied_at(self, places: Sequence[int]) -> list[SuppliedProduct]:
        with _naming_damage():
            return supplied_at(self._stored, places)

    def comparisons_at(self, places: Sequence[int]) -> list[Comparison]:
        with _naming_damage():
            return comparisons_at(self._stored, places)

    def _fitting(self, wanted: ResultFilter) -> Iterator[tuple[int, ComparisonEntry]]:
        """Yield the products that fit, each with its place."""
        is_found = search_for(wanted.search)
        rivals = {name_key(name) for name in wanted.rivals if not wanted.watchlist or wanted.watchlist.follows(name)}
        for place, entry in enumerate(self._stored.products):
            if wanted.verdicts and entry.verdict not in wanted.verdicts:
                continue
            if wanted.search and not is_found(entry.search_text):
                continue
            if wanted.rivals and rivals.isdisjoint(map(name_key, entry.rivals)):
                continue
            if wanted.products and not all(rule.picks(entry) for rule in wanted.products):
                continue
            if wanted.watchlist and not wanted.watchlist.picks(entry, entry.rivals):
                continue
            yield place, entry


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except DECODING_ERRORS as error:
        raise DamagedResult("The morning's stored result is damaged. The next report makes it anew.") from error
