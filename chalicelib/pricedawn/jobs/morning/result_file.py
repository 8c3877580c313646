"""The file that holds a morning's result: a light index of the products, and the rest in small compressed blocks."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date, datetime
from itertools import groupby
from typing import TypeVar

import msgspec

from pricedawn.compare.renegotiation import most_at_stake_first
from pricedawn.compare.still_holds import facts_of_opportunity
from pricedawn.jobs.context import Files
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.model.comparison import Comparison, Gap, Quote, Standing, Verdict
from pricedawn.model.opportunity import Opportunities, Opportunity, OpportunityKind
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.store import file_names
from pricedawn.text.names import name_key

T = TypeVar("T")

_ITEMS_PER_BLOCK = 20  # few, since a filtered page may need another block for each of its rows


@dataclass(frozen=True)
class ResultInputs:
    """What comparisons are made from. Take it before reading the store, so that a write meanwhile counts."""

    digest: str
    taken_at: datetime


class ComparisonEntry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a filter asks of a product."""

    sku: str
    gtin: str | None
    brand: str | None
    category: str | None
    tags: tuple[str, ...]
    stock: int | None
    verdict: Verdict
    rivals: tuple[str, ...]  # the names of those that list this very product
    search_text: str


class OpportunityEntry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a filter, or an answer, asks of an opportunity."""

    kind: OpportunityKind
    sku: str | None
    key: str
    section: str
    facts: str
    pairing: str | None  # its key
    supplier: str | None
    search_text: str


class SuppliedEntry(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a search, a draft order or a supplier's sheet asks of a supplied product."""

    options: tuple[str, ...]  # their keys
    loss_rank: int | None  # by the money at stake; None if it needs no lower cost
    requests: tuple[tuple[str, str | None], ...]  # the supplier of each, and its option's key
    search_text: str


@dataclass(frozen=True, kw_only=True)
class StoredResult:
    day: date
    currency: str
    inputs: ResultInputs
    holds_until: datetime | None  # when the first price turns stale
    products: list[ComparisonEntry]  # in the catalogue's order
    comparison_blocks: list[bytes]  # in that order too
    buying: Opportunities | None  # without its rows and its products
    opportunities: list[OpportunityEntry]
    opportunity_blocks: list[bytes]
    supplied: list[SuppliedEntry]
    supplied_blocks: list[bytes]


@dataclass(frozen=True, slots=True, kw_only=True)
class _Decoded(Comparison):
    why_unknown: str | None = None  # type: ignore[assignment]  # msgspec can't choose between two enums


_FIELDS = [field.name for field in fields(Comparison)]
_REASONS: dict[str | None, Gap | Standing] = {str(reason): reason for reason in (*Gap, *Standing)}


def result_file(files: Files) -> KeptFile[StoredResult]:
    return KeptFile(files, file_names.MORNING_RESULT, StoredResult)


def entry_of_comparison(comparison: Comparison) -> ComparisonEntry:
    product = comparison.product
    rivals = {quote.site_name for quote in comparison.quotes if quote.standing is not Standing.SIMILAR}
    return ComparisonEntry(
        sku=product.sku,
        gtin=product.gtin,
        brand=product.brand,
        category=product.category,
        tags=product.tags,
        stock=product.stock,
        verdict=comparison.verdict,
        rivals=tuple(sorted(rivals)),
        search_text=name_key(product.searched_text),
    )


def entry_of_opportunity(row: Opportunity) -> OpportunityEntry:
    supplied_title = row.pairing.supplied.title if row.pairing else None
    names = (row.title, supplied_title, row.sku, row.supplier_sku, row.gtin, row.supplier_category)
    return OpportunityEntry(
        kind=row.kind,
        sku=row.sku,
        key=row.key,
        section=row.section,
        facts=facts_of_opportunity(row),
        pairing=row.pairing.key if row.pairing else None,
        supplier=row.supplier,
        search_text=name_key(" ".join(filter(None, names))),
    )


def entries_of_supplied(products: Sequence[SuppliedProduct]) -> list[SuppliedEntry]:
    loss_ranks = {product.sku: rank for rank, product in enumerate(most_at_stake_first(products))}
    entries = []
    for product in products:
        requests = product.needed.requests if product.needed else ()
        codes = (option.supply.offer.sku for option in product.options)
        entry = SuppliedEntry(
            options=tuple(option.key for option in product.options),
            loss_rank=loss_ranks.get(product.sku),
            requests=tuple((request.supplier, request.option_key) for request in requests),
            search_text=name_key(" ".join(filter(None, (product.title, product.sku, product.gtin, *codes)))),
        )
        entries.append(entry)
    return entries


def as_blocks(items: Sequence[object]) -> list[bytes]:
    """Make each block a list, as compressed JSON."""
    starts = range(0, len(items), _ITEMS_PER_BLOCK)
    texts = (msgspec.json.encode(items[start : start + _ITEMS_PER_BLOCK], enc_hook=str) for start in starts)
    return [gzip.compress(text, compresslevel=1, mtime=0) for text in texts]


def comparisons_at(result: StoredResult, places: Iterable[int]) -> list[Comparison]:
    """Decode the comparisons at these places of `result.products`, and no others."""
    return [_restored(decoded) for decoded in _items_at(result.comparison_blocks, places, _Decoded)]


def opportunities_at(result: StoredResult, places: Iterable[int]) -> list[Opportunity]:
    return list(_items_at(result.opportunity_blocks, places, Opportunity))


def supplied_at(result: StoredResult, places: Iterable[int]) -> list[SuppliedProduct]:
    return list(_items_at(result.supplied_blocks, places, SuppliedProduct))


def _items_at(blocks: Sequence[bytes], places: Iterable[int], kind: type[T]) -> Iterator[T]:
    decoder = msgspec.json.Decoder(kind)
    for number, places_in_block in groupby(places, key=lambda place: place // _ITEMS_PER_BLOCK):
        texts = msgspec.json.decode(gzip.decompress(blocks[number]), type=list[msgspec.Raw])
        for place in places_in_block:
            yield decoder.decode(texts[place % _ITEMS_PER_BLOCK])


def _restored(decoded: _Decoded) -> Comparison:
    """Make the best quote one of the quotes again, and so on. Decoding makes copies, which sentences tell apart."""
    quotes = tuple(_with_shared_deal(quote) for quote in decoded.quotes)
    advice = decoded.advice
    values = {name: getattr(decoded, name) for name in _FIELDS}
    values.update(
        why_unknown=_REASONS.get(decoded.why_unknown),
        quotes=quotes,
        best=_same_among(quotes, decoded.best),
        explaining_quote=_same_among(quotes, decoded.explaining_quote),
        turned_by=_same_among(quotes, decoded.turned_by),
        advice=advice and replace(advice, against=_same_among(quotes, advice.against)),
    )
    return Comparison(**values)


def _with_shared_deal(quote: Quote) -> Quote:
    if not quote.offer.other_prices:  # with no promotion, nothing asks which deal it is
        return quote
    return replace(quote, deal=_same_among(quote.deals, quote.deal))


def _same_among(items: Sequence[T], copy: T) -> T:
    return next((item for item in items if item == copy), copy)
