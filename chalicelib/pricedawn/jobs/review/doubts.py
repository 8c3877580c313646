"""Find the prices in doubt without reading the whole market.

Only the pairs that may be in doubt are kept. Each is judged as it now stands, so an editor's action shows at once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime

from pricedawn.compare.quotes import Rival, make_quote
from pricedawn.compare.review_order import sales_at_stake
from pricedawn.compare.still_holds import price_check_holds
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.morning.equivalents import equivalents_of_site, with_equivalents
from pricedawn.jobs.morning.rivals import Rivals, read_offers, read_rivals, rival_of, those_that_hold
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.review.kept_lists import KEPT_FOR, kept_if_slow
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.access import Pair
from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.equivalent import Equivalent
from pricedawn.model.product import Product
from pricedawn.model.review import Decision
from pricedawn.store import file_names
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key

MOST_LISTED = 1000  # from the morning's list; a whole site on hold may have tens of thousands
_PAIRS_AT_ONCE = 1000
_SITES_AT_ONCE = 8


@dataclass(frozen=True)
class DoubtedPrice:
    product: Product
    quote: Quote


@dataclass(frozen=True, kw_only=True)
class Doubts:
    prices: list[DoubtedPrice]  # the best sellers' first
    as_of: datetime | None = None  # of the morning that found them; None if they were looked for just now
    has_more: bool = False


@dataclass(frozen=True)
class _MorningDoubts:
    made_at: datetime
    pairs: list[Pair]


@dataclass(frozen=True, kw_only=True)
class _Competitor:
    site: Site
    rival: Rival
    equivalents: dict[tuple[str, str], Equivalent]  # by SKU and offer id
    lately_matched: list[Pair]  # by a person


def keep_morning_doubts(context: Context, products: Sequence[Product], rivals: Rivals) -> None:
    _morning_file(context).write(_MorningDoubts(context.clock.now(), _possible_doubts(products, rivals)))


def forget_morning_doubts(context: Context) -> None:
    _morning_file(context).delete()


def find_doubts(context: Context, products: Sequence[Product]) -> Doubts:
    """List the prices in doubt that nobody has checked."""

    def search() -> list[Pair]:
        return _possible_doubts(products, read_rivals(context, products))

    morning = _morning_file(context).read_once()
    kept = morning.pairs if morning else kept_if_slow(context, "possible-doubts", kind=Pair, find=search)
    found_at = morning.made_at if morning else context.clock.now()
    by_sku = {product.sku: product for product in products}
    competitors = _read_competitors(context, by_sku, since=found_at - KEPT_FOR)
    lately_matched = [pair for competitor in competitors.values() for pair in competitor.lately_matched]
    pairs = [pair for pair in dict.fromkeys([*kept, *lately_matched]) if pair.sku in by_sku]
    pairs.sort(key=lambda pair: sales_at_stake(by_sku[pair.sku]), reverse=True)

    prices: list[DoubtedPrice] = []
    for price in _those_in_doubt(context, pairs, competitors=competitors, products=by_sku):
        if morning and len(prices) == MOST_LISTED:
            return Doubts(prices=prices, as_of=morning.made_at, has_more=True)
        prices.append(price)
    return Doubts(prices=prices, as_of=morning.made_at if morning else None)


def _possible_doubts(products: Iterable[Product], rivals: Rivals) -> list[Pair]:
    """List the pairs that are in doubt, and those that would be if an editor took something back."""
    pairs = []
    for product in products:
        quotes = rivals.quotes.get(product.sku, ())
        matches = [quote.match for quote in quotes if _may_be_in_doubt(quote)]
        matches += [rejected.match for rejected in rivals.rejected.get(product.sku, ())]
        pairs += [Pair(match.site, match.offer_id, match.sku) for match in matches]
    return pairs


def _may_be_in_doubt(quote: Quote) -> bool:
    is_doubted = bool(quote.doubts) and quote.standing in (Standing.DOUBTED, Standing.IGNORED_RIVAL)
    return is_doubted or quote.cleared or quote.is_equivalent


def _read_competitors(context: Context, products: Mapping[str, Product], *, since: datetime) -> dict[str, _Competitor]:
    """Read what editors have said of each rival, by its site's key."""
    market = load_market(context)

    def read(site: Site) -> _Competitor:
        decisions = list(context.store.query(DECISIONS, site.key))
        equivalents = equivalents_of_site(context, site, products, decisions=decisions)
        lately: list[Decision | Equivalent] = [item for item in decisions if item.same and item.decided_at >= since]
        lately += [item for item in equivalents.values() if item.declared_at >= since]
        return _Competitor(
            site=site,
            rival=rival_of(context, site, market, last_rates={}),
            equivalents=equivalents,
            lately_matched=[Pair(site.key, item.offer_id, item.sku) for item in lately],
        )

    sites = [site for site in load_sites(context) if site.settings.role == "competitor" and not site.record.set_aside]
    with ThreadPoolExecutor(_SITES_AT_ONCE) as pool:
        return {competitor.site.key: competitor for competitor in pool.map(read, sites)}


def _those_in_doubt(
    context: Context, pairs: Sequence[Pair], *, competitors: Mapping[str, _Competitor], products: Mapping[str, Product]
) -> Iterator[DoubtedPrice]:
    """Judge the pairs in order, a part at a time, so that the caller can stop early."""
    with ThreadPoolExecutor(1) as pool:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            some_pairs = pairs[start : start + _PAIRS_AT_ONCE]
            by_site = defaultdict(list)
            for pair in some_pairs:
                by_site[pair.site].append(pair)
            found: dict[Pair, DoubtedPrice] = {}
            for site in by_site.keys() & competitors.keys():
                found |= _doubts_at(context, competitors[site], by_site[site], products=products, pool=pool)
            yield from (found[pair] for pair in some_pairs if pair in found)


def _doubts_at(
    context: Context,
    competitor: _Competitor,
    pairs: Sequence[Pair],
    *,
    products: Mapping[str, Product],
    pool: ThreadPoolExecutor,
) -> dict[Pair, DoubtedPrice]:
    site = competitor.site
    stored = context.store.get_many(MATCHES, site.key, [pair_key(pair.offer_id, pair.sku) for pair in pairs])
    equivalents = (competitor.equivalents.get((pair.sku, pair.offer_id)) for pair in pairs)
    declared = [equivalent for equivalent in equivalents if equivalent]
    offer_ids = {match.offer_id for match in stored.values()} | {equivalent.offer_id for equivalent in declared}
    offers = read_offers(context, site, offer_ids, pool=pool)
    matches = with_equivalents(stored.values(), declared, products=products, offers=offers)
    found = {}
    for product, match, offer in those_that_hold(matches, products, offers):
        quote = make_quote(product, match, offer, rival=competitor.rival)
        was_checked = price_check_holds(competitor.rival.cleared.get(offer.external_id), offer)
        if quote.standing is Standing.DOUBTED and offer.price and not was_checked:
            found[Pair(site.key, offer.external_id, product.sku)] = DoubtedPrice(product, quote)
    return found


def _morning_file(context: Context) -> KeptFile[_MorningDoubts]:
    return KeptFile(context.files, file_names.worklist("morning-doubts"), _MorningDoubts)
