"""The morning's comparisons, kept for as long as working them out again would give the same."""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import TypeVar

import msgspec

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.market_inputs import digest_of_market
from pricedawn.model.comparison import Comparison, Gap, Quote, Standing
from pricedawn.model.product import Catalog
from pricedawn.store import file_names
from pricedawn.store.tables.equivalents import EQUIVALENTS
from pricedawn.store.tables.matches import DECISIONS, MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS

T = TypeVar("T")

COMPARED_TABLES = (OFFERS, MATCHES, DECISIONS, EQUIVALENTS, IGNORED_RIVALS, CLEARED_DOUBTS)
"""What a comparison reads. An offer's past prices are not listed, since they change only together with the offer."""

_PRODUCTS_PER_BLOCK = 500  # so that a large catalogue is never in memory as text all at once


@dataclass(frozen=True)
class ResultInputs:
    """What comparisons are made from. Take it before reading the store, so that a write meanwhile counts."""

    digest: str
    taken_at: datetime


@dataclass(frozen=True, kw_only=True)
class _Result:
    inputs: ResultInputs
    holds_until: datetime | None  # when the first price turns stale
    blocks: list[bytes]  # each is a list of comparisons, as compressed JSON


@dataclass(frozen=True, slots=True, kw_only=True)
class _Decoded(Comparison):
    why_unknown: str | None = None  # type: ignore[assignment]  # msgspec can't choose between two enums


_FIELDS = [field.name for field in fields(Comparison)]
_REASONS: dict[str | None, Gap | Standing] = {str(reason): reason for reason in (*Gap, *Standing)}


def result_inputs(context: Context, catalog: Catalog) -> ResultInputs:
    return ResultInputs(digest_of_market(context, catalog.products, COMPARED_TABLES), context.clock.now())


def keep_result(
    context: Context, inputs: ResultInputs, comparisons: Sequence[Comparison], *, holds_until: datetime | None
) -> None:
    blocks = []
    for start in range(0, len(comparisons), _PRODUCTS_PER_BLOCK):
        text = msgspec.json.encode(comparisons[start : start + _PRODUCTS_PER_BLOCK], enc_hook=str)
        blocks.append(gzip.compress(text, compresslevel=1, mtime=0))
    _result_file(context).write(_Result(inputs=inputs, holds_until=holds_until, blocks=blocks))


def load_result(context: Context, catalog: Catalog) -> list[Comparison] | None:
    """Give the morning's comparisons, or None if anything that they rest on has changed since."""
    file = _result_file(context)
    result = file.read()
    if not result:
        return None
    inputs = result_inputs(context, catalog)
    if inputs.digest != result.inputs.digest or inputs.taken_at < result.inputs.taken_at:
        return None
    if result.holds_until and inputs.taken_at >= result.holds_until:
        return None
    with file.ignoring_damage():
        blocks = (msgspec.json.decode(gzip.decompress(block), type=list[_Decoded]) for block in result.blocks)
        return [_restored(decoded) for block in blocks for decoded in block]
    return None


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


def _result_file(context: Context) -> KeptFile[_Result]:
    return KeptFile(context.files, file_names.MORNING_RESULT, _Result)
