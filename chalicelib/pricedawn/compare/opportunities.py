"""Hold one product's suppliers against its market: is there something to add, to save or to fear?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pricedawn.compare.advice import margin_floor
from pricedawn.compare.cases import unit_barcode
from pricedawn.compare.landed import NEWS_FOR
from pricedawn.compare.market import Market
from pricedawn.compare.supplier_names import SupplierNames
from pricedawn.model.comparison import SILENT, Comparison, Quote, Standing, Verdict
from pricedawn.model.offer import Availability
from pricedawn.model.opportunity import Opportunity, OpportunityKind, Sale
from pricedawn.model.supply import Obstacle, Supply
from pricedawn.text.cases import case_in

_LISTED = SILENT | {Standing.COUNTS, Standing.OUT_OF_STOCK}  # the rival carries the product, whatever its price
_LEAST_RISE = Decimal("0.01")  # of a supplier's cost: a smaller one is no news
_KIND_ORDER = {kind: place for place, kind in enumerate(OpportunityKind)}


@dataclass(frozen=True, kw_only=True)
class SellingTerms:
    """What selling one unit costs us, and what a new product must earn."""

    market: Market
    fee_share: Decimal  # of the price with VAT
    fee_amount: Decimal
    min_margin: Decimal  # of a product worth adding, after fees

    def sale_at(self, price: Decimal, cost: Decimal) -> Sale:
        """Work out what is left of one unit sold at a price."""
        fees = self.market.rounded(price * self.fee_share + self.fee_amount)
        return Sale(price=price, net=self.market.without_vat(price), cost=cost, fees=fees, vat=self.market.vat)


def shelf_price(quotes: Iterable[Quote]) -> Decimal | None:
    """Return the best price, or else the lowest last seen, which still tells whether a product is worth watching."""
    priced = [quote for quote in quotes if quote.standing in _LISTED and quote.price and not quote.doubts]
    counting = [quote for quote in priced if quote.standing is Standing.COUNTS]
    return min((quote.shelf_price for quote in counting or priced if quote.shelf_price), default=None)


def market_quote(quotes: Iterable[Quote]) -> Quote | None:
    """Return the quote that gives the market price, or else the first of a rival that carries the product."""
    listed = [quote for quote in quotes if quote.standing in _LISTED]
    counting = [quote for quote in listed if quote.standing is Standing.COUNTS]
    return min(counting, key=lambda quote: (quote.shelf_price, quote.site_name), default=next(iter(listed), None))


def for_new_product(
    supplies: Sequence[Supply], quotes: Sequence[Quote], *, searched_for: bool, terms: SellingTerms
) -> Opportunity | None:
    """Judge a product that we don't sell. With no rival it is worth a row only if people search for it."""
    on_sale = _on_sale(_cheapest_first(supplies))
    if not on_sale:
        return None
    best = on_sale[0]
    row = _make_row(OpportunityKind.NEW_PRODUCT, best, supplies=on_sale, quotes=quotes, terms=terms)
    if not row.rivals and not searched_for:
        return None
    price = shelf_price(quotes)
    if best.cost and price and best.obstacle in (None, Obstacle.STALE):
        margin = terms.sale_at(price, best.cost.total).margin_after_fees
        if margin <= 0 or margin < terms.min_margin:
            return None
    return row


def for_our_product(
    comparison: Comparison,
    supplies: Sequence[Supply],
    *,
    min_margin: Decimal,
    terms: SellingTerms,
    names: SupplierNames,
) -> Iterator[Opportunity]:
    """Yield the threats to a product that we sell, and a cheaper supply. `min_margin` sets its floor."""
    our_cost = comparison.product.cost
    terms = replace(terms, market=terms.market.for_product(comparison.product))
    supplies = _cheapest_first(supply for supply in supplies if not is_long_gone(supply, terms.market))
    current = names.site_called(comparison.product.supplier)
    threatened = False
    for supply in supplies:
        if not names.may_supply(supply.supplier, comparison.product):
            continue
        # When we know that we buy here, another supplier's price is the way out, and no reason to keep quiet.
        at_hand = [other for other in supplies if other.supplier == current] or supplies
        threat = _threat_from(supply, at_hand, our_cost)
        if threat:
            threatened = True
            yield _row_for_our_product(threat, supply, supplies=supplies, comparison=comparison, terms=terms)

    on_sale = _on_sale(supplies)
    if not on_sale:
        return
    best = on_sale[0]
    kind = OpportunityKind.CHEAPER_SUPPLY
    row = _row_for_our_product(kind, best, supplies=supplies, comparison=comparison, terms=terms)
    if not our_cost:
        if not threatened:
            yield replace(row, obstacle=best.obstacle or Obstacle.NO_OWN_COST)
    elif row.cost and row.cost.total < our_cost:
        price = _floor_that_wins(comparison, row.cost.total, min_margin=min_margin, market=terms.market)
        yield replace(row, winning_price=price)
    elif _might_be_cheaper(best, our_cost):
        yield row


def best_first(rows: Sequence[Opportunity]) -> list[Opportunity]:
    """Sort kind by kind. Within a kind, rows whose figure is known come first, then firm matches, then the largest."""
    demands = [row.demand or 0 for row in rows if row.kind is OpportunityKind.NEW_PRODUCT]
    top_demand = max(demands, default=0) or 1

    def order(row: Opportunity) -> tuple[int, bool, bool, list[float], str]:
        largest_first = [-figure for figure in _importance(row, top_demand)]
        unsure = bool(row.pairing and row.pairing.unsure)
        return _KIND_ORDER[row.kind], not row.settled, unsure, largest_first, row.title

    return sorted(rows, key=order)


def _importance(row: Opportunity, top_demand: float) -> list[float]:
    """Return the figures by which rows of one kind are ranked, the weightiest first."""
    demand = row.demand or 0
    units_sold = max(row.units_sold or 0, 0)
    if row.kind is OpportunityKind.NEW_PRODUCT and row.at_market:
        # The product most in demand counts its margin double, and the others in proportion.
        return [float(row.at_market.margin_after_fees) * (1 + demand / top_demand)]
    if row.saving:
        return [bool(row.winning_price), float(row.saving * units_sold), float(row.saving)]
    if row.kind is OpportunityKind.PRICE_RISE and row.cost and row.was:
        rise = row.cost.total - row.was.total
        return [float(rise * units_sold), float(row.cost.total / row.was.total)]
    if row.kind is OpportunityKind.STOCK_OUT:
        return [row.since is not None, units_sold]
    return [demand]


def _cheapest_first(supplies: Iterable[Supply]) -> list[Supply]:
    """Sort by cost, with those that can be bought before the rest."""

    def order(supply: Supply) -> tuple[bool, Decimal, str]:
        cost = supply.cost.total if supply.cost else Decimal("Infinity")
        return supply.obstacle is not None, cost, supply.supplier

    return sorted(supplies, key=order)


def _on_sale(supplies: Iterable[Supply]) -> list[Supply]:
    return [supply for supply in supplies if supply.obstacle is not Obstacle.OUT_OF_STOCK]


def is_long_gone(supply: Supply, market: Market) -> bool:
    """Tell whether the supplier dropped the offer too long ago for that to be news."""
    return bool(supply.offer.withdrawn) and market.now - supply.offer.seen_at > NEWS_FOR


def _might_be_cheaper(supply: Supply, our_cost: Decimal) -> bool:
    """Tell whether an obstacle may hide a saving. A stale price that was no cheaper hides none."""
    if supply.obstacle is Obstacle.STALE and supply.cost:
        return supply.cost.total < our_cost
    return supply.obstacle is not None


def _threat_from(supply: Supply, supplies: Sequence[Supply], our_cost: Decimal | None) -> OpportunityKind | None:
    """Tell whether a supplier ran out or raised its price.

    It is no threat while the product can still be had for what this supplier used to ask, or for under our cost.
    """
    if supply.obstacle is Obstacle.OUT_OF_STOCK:
        kind = OpportunityKind.STOCK_OUT
        cost_before = supply.cost
    elif (
        not supply.obstacle and supply.cost and supply.was and supply.cost.total > supply.was.total * (1 + _LEAST_RISE)
    ):
        kind = OpportunityKind.PRICE_RISE
        cost_before = supply.was
    else:
        return None
    costs_now = [other.cost.total for other in supplies if other.cost and not other.obstacle]
    if not costs_now:
        return kind
    if not cost_before or min(costs_now) <= cost_before.total:
        return None
    if our_cost and min(costs_now) < our_cost:
        return None
    return kind


def _floor_that_wins(comparison: Comparison, cost: Decimal, *, min_margin: Decimal, market: Market) -> Decimal | None:
    """Return the floor at a new cost, if it beats a rival that today's floor can't."""
    theirs = comparison.best_price
    our_cost = comparison.product.cost
    if comparison.verdict is not Verdict.LOSE or not theirs or not our_cost:
        return None
    old_floor = margin_floor(our_cost, min_margin=min_margin, vat=market.vat, currency=market.currency)
    new_floor = margin_floor(cost, min_margin=min_margin, vat=market.vat, currency=market.currency)
    wins_now = Verdict.of(comparison.delivered(old_floor), theirs) is Verdict.WIN
    if Verdict.of(comparison.delivered(new_floor), theirs) is Verdict.WIN and not wins_now:
        return new_floor
    return None


def _row_for_our_product(
    kind: OpportunityKind, chosen: Supply, *, supplies: Sequence[Supply], comparison: Comparison, terms: SellingTerms
) -> Opportunity:
    """Make a row, and add what our catalogue says of the product."""
    product = comparison.product
    row = _make_row(kind, chosen, supplies=supplies, quotes=comparison.quotes, terms=terms)
    cost_from_now = row.cost.total if row.cost else row.next_cost
    if product.price and cost_from_now:
        row = replace(row, at_our_price=terms.sale_at(product.price, cost_from_now))
    rival = market_quote(comparison.quotes)
    return replace(
        row,
        market_by_text=bool(row.market_price and rival and rival.match.method.rests_on_text),
        title=product.title,
        gtin=product.gtin or row.gtin,
        sku=product.sku,
        our_cost=product.cost,
        units_sold=product.units_sold,
    )


def _make_row(
    kind: OpportunityKind, chosen: Supply, *, supplies: Sequence[Supply], quotes: Sequence[Quote], terms: SellingTerms
) -> Opportunity:
    """Describe the chosen supply, with the next cheapest supplier and the rivals' best price."""
    listed = [quote for quote in quotes if quote.standing in _LISTED]
    row = Opportunity(
        kind=kind,
        title=_title_of_unit(chosen, listed),
        gtin=_barcode_of_unit(chosen, listed),
        obstacle=chosen.obstacle,
        supplier=chosen.supplier,
        supplier_site=chosen.offer.site,
        offer_id=chosen.offer.external_id,
        supplier_url=chosen.offer.url or None,
        supplier_sku=chosen.offer.sku,
        supplier_category=chosen.category,
        discount=chosen.order_terms.discount,
        supplier_currency=chosen.currency,
        seen_at=chosen.offer.seen_at,
        cost=None if chosen.obstacle else chosen.cost,
        rivals=len({quote.site_name for quote in listed}),
        rivals_in_stock=len({quote.site_name for quote in listed if _is_in_stock(quote)}),
    )
    if row.is_threat:
        row = replace(row, was=chosen.was, since=chosen.since)
    for other in supplies:
        if other.supplier != chosen.supplier and other.cost and not other.obstacle:
            row = replace(row, next_supplier=other.supplier, next_cost=other.cost.total)
            break
    return _with_market_price(row, listed, terms)


def _with_market_price(row: Opportunity, listed: Sequence[Quote], terms: SellingTerms) -> Opportunity:
    """Add the rivals' best price and the margin at that price, or else the reason why there is none."""
    best = market_quote(listed)
    if not best or best.standing is not Standing.COUNTS:
        reason = Obstacle.NO_RIVAL_PRICE if listed else Obstacle.NO_RIVAL
        return replace(row, obstacle=row.obstacle or reason)
    price = best.shelf_price
    sale = None
    if price and row.cost:
        sale = terms.sale_at(price, row.cost.total)
    return replace(row, market_price=price, market_site=best.site_name, market_url=best.offer.url, at_market=sale)


def _title_of_unit(supply: Supply, listed: Sequence[Quote]) -> str:
    """Return the supplier's title, or a rival's if the supplier's names a case."""
    title = supply.offer.title or ""
    if listed and (supply.units > 1 or case_in(title)):
        return listed[0].offer.title or title
    return title


def _barcode_of_unit(supply: Supply, listed: Sequence[Quote]) -> str | None:
    """Return the supplier's barcode for one unit, or else a rival's."""
    own = unit_barcode(supply.offer.gtin) if supply.units > 1 else supply.offer.gtin
    of_rivals = (quote.offer.gtin for quote in listed if quote.offer.gtin)
    return own or next(of_rivals, None)


def _is_in_stock(quote: Quote) -> bool:
    seen_lately = quote.standing not in (Standing.STALE, Standing.VANISHED)
    return seen_lately and quote.offer.availability is Availability.IN_STOCK
