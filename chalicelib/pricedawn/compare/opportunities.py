"""One product's suppliers against its market: is there something to add, to save or to fear?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pricedawn.compare.advice import margin_floor
from pricedawn.compare.cases import unit_barcode
from pricedawn.compare.landed import NEWS_FOR, Fees, sale
from pricedawn.compare.quotes import Market
from pricedawn.compare.verdict import TIE, position
from pricedawn.model.comparison import SILENT, Comparison, Quote, Standing, Verdict
from pricedawn.model.offer import Availability
from pricedawn.model.opportunity import Opportunity, OpportunityKind
from pricedawn.model.supply import Obstacle, Supply
from pricedawn.text.cases import case_in

_LISTED = SILENT | {Standing.COUNTS, Standing.OUT_OF_STOCK}
_KINDS = {kind: place for place, kind in enumerate(OpportunityKind)}


@dataclass(frozen=True)
class Buyer:
    market: Market
    fees: Fees
    min_margin: Decimal  # of a product worth adding, after fees


def shelf_price(quotes: Iterable[Quote]) -> Decimal | None:
    """The best price, or failing that the lowest last seen, which tells whether a product is worth watching."""
    priced = [quote for quote in quotes if quote.price and not quote.doubts and quote.standing in _LISTED]
    return min(priced, key=lambda quote: (quote.standing is not Standing.COUNTS, quote.price)).price if priced else None


def new_product(supplies: Sequence[Supply], quotes: Sequence[Quote], wanted: bool, buyer: Buyer) -> Opportunity | None:
    """For what we don't sell. With no rival it is worth a row only if people search for it, which `wanted` says."""
    on_sale = [each for each in _cheapest_first(supplies) if each.obstacle is not Obstacle.OUT_OF_STOCK]
    if not on_sale:
        return None
    best, price = on_sale[0], shelf_price(quotes)
    row = _row(OpportunityKind.NEW_PRODUCT, best, on_sale, quotes, buyer)
    if not row.rivals and not wanted:
        return None
    if best.cost and price and best.obstacle in (None, Obstacle.STALE):
        worth_it = sale(price, best.cost.total, buyer.fees, buyer.market).margin_after_fees
        if worth_it <= 0 or worth_it < buyer.min_margin:
            return None
    return row


def for_our_product(
    comparison: Comparison, supplies: Sequence[Supply], min_margin: Decimal, buyer: Buyer
) -> Iterator[Opportunity]:
    """`min_margin` is the product's own, which sets its floor."""
    product = comparison.product
    supplies = _cheapest_first(each for each in supplies if not _long_gone(each, buyer.market))

    def row(kind: OpportunityKind, chosen: Supply) -> Opportunity:
        made = _row(kind, chosen, supplies, comparison.quotes, buyer)
        cost = made.cost.total if made.cost else made.next_cost
        return replace(
            made,
            title=product.title,
            gtin=product.gtin or made.gtin,
            sku=product.sku,
            our_cost=product.cost,
            units_sold=product.units_sold,
            at_our_price=sale(product.price, cost, buyer.fees, buyer.market) if product.price and cost else None,
        )

    threats = [(kind, each) for each in supplies if (kind := _threat(each, supplies, product.cost))]
    yield from (row(kind, each) for kind, each in threats)
    if not (best := next((each for each in supplies if each.obstacle is not Obstacle.OUT_OF_STOCK), None)):
        return
    found = row(OpportunityKind.CHEAPER_SUPPLY, best)
    if not product.cost:
        if not threats:
            yield replace(found, obstacle=best.obstacle or Obstacle.NO_OWN_COST)
    elif found.cost and found.cost.total < product.cost:
        yield replace(found, winning_price=_winning_price(comparison, found.cost.total, min_margin, buyer.market))
    elif best.obstacle and not (best.obstacle is Obstacle.STALE and best.cost and best.cost.total >= product.cost):
        yield found


def best_first(rows: Sequence[Opportunity]) -> list[Opportunity]:
    """Kind by kind. The product most in demand counts its margin double, and the others in proportion."""
    top = max((row.demand or 0 for row in rows if row.kind is OpportunityKind.NEW_PRODUCT), default=0) or 1

    def weight(row: Opportunity) -> tuple[float, ...]:
        demand, sold = row.demand or 0, max(row.units_sold or 0, 0)
        if row.kind is OpportunityKind.NEW_PRODUCT and row.at_market:
            return (float(row.at_market.margin_after_fees) * (1 + demand / top),)
        if row.saving:
            return bool(row.winning_price), float(row.saving * sold), float(row.saving)
        if row.kind is OpportunityKind.PRICE_RISE and row.cost and row.was:
            return float((row.cost.total - row.was.total) * sold), float(row.cost.total / row.was.total)
        return (row.since is not None, sold) if row.kind is OpportunityKind.STOCK_OUT else (demand,)

    return sorted(rows, key=lambda row: (_KINDS[row.kind], not row.settled, [-part for part in weight(row)], row.title))


def _cheapest_first(supplies: Iterable[Supply]) -> list[Supply]:
    """Those that can be bought come before the rest."""
    return sorted(
        supplies, key=lambda each: (bool(each.obstacle), not each.cost, each.cost and each.cost.total, each.supplier)
    )


def _row(
    kind: OpportunityKind, chosen: Supply, supplies: Sequence[Supply], quotes: Sequence[Quote], buyer: Buyer
) -> Opportunity:
    offer, cost = chosen.offer, None if chosen.obstacle else chosen.cost
    listed = [quote for quote in quotes if quote.standing in _LISTED]
    counting = [quote for quote in listed if quote.standing is Standing.COUNTS]
    best = min(counting, key=lambda quote: (quote.price, quote.site_name), default=None)
    other = next((each for each in supplies if each.supplier != chosen.supplier and not each.obstacle), None)
    barcodes = (unit_barcode(offer.gtin) if chosen.units > 1 else offer.gtin, *(quote.offer.gtin for quote in listed))
    threat = kind in (OpportunityKind.PRICE_RISE, OpportunityKind.STOCK_OUT)
    return Opportunity(
        kind=kind,
        title=(listed[0].offer.title if (chosen.units > 1 or case_in(offer.title or "")) and listed else None)
        or offer.title
        or "",
        gtin=next(filter(None, barcodes), None),
        obstacle=chosen.obstacle or (None if best else Obstacle.NO_RIVAL_PRICE if listed else Obstacle.NO_RIVAL),
        supplier=chosen.supplier,
        supplier_url=offer.url or None,
        supplier_sku=offer.sku,
        supplier_currency=chosen.currency,
        seen_at=offer.seen_at,
        cost=cost,
        was=chosen.was if threat else None,
        since=chosen.since if threat else None,
        next_supplier=other.supplier if other else None,
        next_cost=other.cost.total if other and other.cost else None,
        market_price=best.price if best else None,
        market_site=best.site_name if best else None,
        market_url=best.offer.url if best else None,
        rivals=len({quote.site_name for quote in listed}),
        rivals_in_stock=len({quote.site_name for quote in listed if _in_stock(quote)}),
        at_market=sale(best.price, cost.total, buyer.fees, buyer.market) if best and best.price and cost else None,
    )


def _in_stock(quote: Quote) -> bool:
    known = quote.standing not in (Standing.STALE, Standing.VANISHED)
    return known and quote.offer.availability is Availability.IN_STOCK


def _long_gone(supply: Supply, market: Market) -> bool:
    return bool(supply.offer.withdrawn) and market.now - supply.offer.seen_at > NEWS_FOR


def _threat(chosen: Supply, supplies: Sequence[Supply], our_cost: Decimal | None) -> OpportunityKind | None:
    """No threat while the product can still be had for what this supplier used to ask, or for under our cost."""
    cost, was = chosen.cost, chosen.was
    if chosen.obstacle is Obstacle.OUT_OF_STOCK:
        kind, before = OpportunityKind.STOCK_OUT, cost.total if cost else None
    elif not chosen.obstacle and cost and was and cost.total > was.total * (1 + TIE):
        kind, before = OpportunityKind.PRICE_RISE, was.total
    else:
        return None
    lowest = min((each.cost.total for each in supplies if each.cost and not each.obstacle), default=None)
    if lowest is None:
        return kind
    return None if not before or lowest <= before or (our_cost and lowest < our_cost) else kind


def _winning_price(comparison: Comparison, cost: Decimal, min_margin: Decimal, market: Market) -> Decimal | None:
    theirs, our_cost = comparison.best_price, comparison.product.cost
    if comparison.verdict is not Verdict.LOSE or not theirs or not our_cost:
        return None
    old, new = (margin_floor(each, min_margin, market.vat, market.currency) for each in (our_cost, cost))
    return new if position(new, theirs) is Verdict.WIN and position(old, theirs) is not Verdict.WIN else None
