"""For a loss that no price above the floor wins: the cost that would, who has it, and what to ask of the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Decimal

from pricedawn.compare.advice import highest_cost, highest_winning_price, margin_floor
from pricedawn.compare.landed import price_that_lands_at, purchase_of
from pricedawn.compare.market import Market
from pricedawn.compare.supplier_names import SupplierNames
from pricedawn.model.address import host_of
from pricedawn.model.comparison import Comparison, Quote, Verdict
from pricedawn.model.supplied_product import (
    LowEnough,
    NeededCost,
    PriceRequest,
    RivalPrice,
    SuppliedProduct,
    SupplierOption,
)
from pricedawn.model.supply import LandingTerms

_TENTH_OF_A_PERCENT = Decimal("0.001")


def needed_cost(comparison: Comparison, *, min_margin: Decimal, vat: Decimal, units: int) -> NeededCost | None:
    """Give None unless we lose, and would not win at the floor. `units` are those sold or in stock."""
    product = comparison.product
    best = comparison.best
    if comparison.verdict is not Verdict.LOSE or not (best and best.price and product.cost and product.price):
        return None
    currency = comparison.currency
    floor = margin_floor(product.cost, min_margin=min_margin, vat=vat, currency=currency)
    price = highest_winning_price(comparison, best.price)
    if floor <= price:
        return None
    cost = highest_cost(price, min_margin=min_margin, vat=vat, currency=currency)
    can_be_won = cost > 0
    our_shipping = comparison.delivered(price) - price
    is_worst_case = best.shipping_unknown and our_shipping > 0
    return NeededCost(
        cost=cost if can_be_won else None,
        price_to_win=price if can_be_won else None,
        our_price=product.price,
        floor=floor,
        min_margin=min_margin,
        vat=vat,
        rival=_rival_price(best, best.price),
        stake=(product.cost - cost) * units if can_be_won and units > 0 and not is_worst_case else None,
        our_shipping=our_shipping,
        is_worst_case=is_worst_case,
    )


def most_at_stake_first(products: Iterable[SuppliedProduct]) -> list[SuppliedProduct]:
    """Give the products that need a lower cost. Those whose units are unknown follow, by the cost to shed."""
    return sorted((product for product in products if product.needed), key=_stake_rank)


def requests_by_supplier(products: Iterable[SuppliedProduct]) -> dict[str, list[PriceRequest]]:
    """Gather each supplier's requests, in the order of the products."""
    requests = defaultdict(list)
    for product in products:
        for request in product.needed.requests if product.needed else ():
            requests[request.supplier].append(request)
    return dict(requests)


def _stake_rank(product: SuppliedProduct) -> tuple[Decimal, Decimal]:
    needed = product.needed
    if not (needed and needed.cost and product.our_cost) or needed.is_worst_case:
        return Decimal(0), Decimal(0)
    return -(needed.stake or Decimal(0)), needed.cost - product.our_cost


@dataclass(frozen=True, kw_only=True)
class Negotiator:
    """Turns a needed cost into each supplier's own terms."""

    market: Market
    terms: Mapping[str, LandingTerms]  # by the supplier's name
    names: SupplierNames

    def with_requests(self, product: SuppliedProduct, needed: NeededCost) -> NeededCost:
        """Add who already sells at the needed cost, and a request to each other supplier of the product."""
        if not needed.cost:
            return needed
        low_enough = tuple(filter(None, (_low_enough(option, needed.cost) for option in product.options)))
        if needed.is_worst_case:  # the evidence would not bear out what is asked
            return replace(needed, low_enough=low_enough)
        requests = (self._with_evidence(request, needed.rival) for request in self._requests(product, needed.cost))
        return replace(needed, low_enough=low_enough, requests=tuple(requests))

    def _requests(self, product: SuppliedProduct, cost: Decimal) -> Iterator[PriceRequest]:
        priced: set[str] = set()
        for option in product.options:
            if option.purchase and option.supplier not in priced:  # of a supplier's offers, only the cheapest
                priced.add(option.supplier)
                yield from self._request_for_price(product, option, cost)
        supplier = product.current_supplier
        # A cell such as "andes / costa" names no single supplier, and its sheet would name them both.
        if supplier and supplier not in priced and (supplier in self.terms or not self.names.named_in(supplier)):
            yield from _request_for_share(product, supplier, cost)

    def _request_for_price(
        self, product: SuppliedProduct, option: SupplierOption, cost: Decimal
    ) -> Iterator[PriceRequest]:
        if not option.purchase or option.purchase.cost.total <= cost:
            return
        now = option.purchase.cost
        terms = self.terms[option.supplier]
        wanted = price_that_lands_at(cost, like=now, terms=terms, market=self.market)
        if wanted:
            offer = option.supply.offer
            yield PriceRequest(
                supplier=option.supplier,
                option_key=option.key,
                title=offer.title or product.title,
                gtin=offer.gtin or product.gtin,
                code=offer.sku,
                quantity=option.purchase.units if product.usual_quantity else None,
                currency=now.currency,
                units_priced=now.units,
                includes_vat=bool(now.vat),
                price=now.price,
                wanted_price=wanted,
                cut=_cut_from(now.price, wanted),
            )

    def _with_evidence(self, request: PriceRequest, rival: RivalPrice) -> PriceRequest:
        """Add the rival's price, unless that shop is another supplier's. A link that names one is left out."""
        shop = f"{rival.site_name} {rival.seller or ''} {host_of(rival.url) if rival.url else ''}"
        if self.names.named_in(shop) - {request.supplier}:
            return request
        if rival.url and self.names.named_in(rival.url) - {request.supplier}:
            rival = replace(rival, url=None)
        return replace(request, rival=rival)


def _request_for_share(product: SuppliedProduct, supplier: str, cost: Decimal) -> Iterator[PriceRequest]:
    """Ask a supplier whose price we don't know for a share off. Our own cost may have freight in it, and stays ours."""
    if product.our_cost:
        cut = _cut_from(product.our_cost, cost)
        yield PriceRequest(
            supplier=supplier, title=product.title, gtin=product.gtin, quantity=product.usual_quantity, cut=cut
        )


def _cut_from(now: Decimal, wanted: Decimal) -> Decimal:
    """Round up, so that a supplier who grants the share grants enough."""
    return (1 - wanted / now).quantize(_TENTH_OF_A_PERCENT, ROUND_CEILING)


def _low_enough(option: SupplierOption, cost: Decimal) -> LowEnough | None:
    """Find the smallest order, from our usual one up, at which the supplier lands at the cost or under it."""
    usual = option.purchase
    if not usual:
        return None
    larger = (purchase_of(option.supply, start) for start, _ in option.supply.volume_costs if start > usual.units)
    for purchase in (usual, *larger):
        if purchase and purchase.cost.total <= cost:
            return LowEnough(option_key=option.key, supplier=option.supplier, purchase=purchase)
    return None


def _rival_price(quote: Quote, figure: Decimal) -> RivalPrice:
    deal = quote.deal
    return RivalPrice(
        site_name=quote.site_name,
        url=quote.offer.url or None,
        seller=quote.offer.seller,
        price=deal.price if deal else figure,
        seen_at=quote.offer.seen_at,
        shipping=deal.shipping if deal else None,
        shipping_unknown=quote.shipping_unknown,
        is_promotion=bool(deal and deal.promotion),
        is_equivalent=quote.is_equivalent,
        by_text=quote.match.method.rests_on_text,
    )
