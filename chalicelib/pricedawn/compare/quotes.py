"""Turn a rival's matched offer into a quote: its price in our money, and whether that price counts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from pricedawn.compare.deals import PriceTerms, shipping_in_our_money
from pricedawn.compare.market import IMPLAUSIBLE_FACTOR, Market
from pricedawn.compare.still_holds import is_marked_wrong, is_vouched_for, run_was_checked
from pricedawn.model import frozen
from pricedawn.model.comparison import SILENT, Quote, Spell, Standing
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Availability, Doubt, Offer, Withdrawal
from pricedawn.model.other_prices import Shipping
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.price_spells import PriceSpell
from pricedawn.model.product import Product
from pricedawn.model.trail import PriceRun
from pricedawn.text.names import name_key


@dataclass(frozen=True, kw_only=True)
class Rival:
    """One competitor in today's market, with all that bears on how its prices are read."""

    name: str
    market: Market
    currency: str  # its usual one
    prices_include_vat: bool = True
    shipping: Shipping | None = None  # from the settings, in its usual currency
    set_aside: bool = False  # by a person, so that its silence holds nothing back
    nights_off: timedelta = timedelta()  # that its schedule leaves out, for which its prices stay fresh
    last_rates: Mapping[str, Decimal] = field(default_factory=dict)  # the exchange rates of earlier mornings
    ignored_skus: frozenset[str] = frozenset()
    ignored_brands: frozenset[str] = frozenset()  # as `name_key` writes them
    cleared: Mapping[str, ClearedDoubt] = field(default_factory=dict)  # by offer id

    def is_ignored_for(self, *, sku: str, brand: str | None) -> bool:
        return sku in self.ignored_skus or name_key(brand) in self.ignored_brands

    @cached_property
    def market_for_past_prices(self) -> Market:
        """Today's market, with the last known rate of each currency that has none today."""
        return replace(self.market, rates={**self.last_rates, **self.market.rates})

    @cached_property
    def for_past_prices(self) -> "Rival":
        """The rival in that market, without what editors said of its present prices."""
        return replace(self, market=self.market_for_past_prices, cleared={})


def make_quote(product: Product, match: Match, offer: Offer, *, rival: Rival, runs: Iterable[PriceRun] = ()) -> Quote:
    """Judge one offer as a price for our product. `runs` are the offer's recent prices."""
    currency = offer.currency or rival.currency
    terms = _terms(product, match, offer, currency=currency, rival=rival, market=rival.market)
    deals = terms.deals(offer.price, offer.other_prices)
    deal = terms.deciding_deal(deals)
    price = deals[0].price if deals else None
    found = [*offer.doubts, *_doubts_about(price, currency, product=product, rival=rival)]
    check = rival.cleared.get(offer.external_id)
    if is_marked_wrong(check, offer):
        found.insert(0, Doubt.MARKED_WRONG)
    doubts = tuple(dict.fromkeys(found))
    cleared = bool(doubts) and is_vouched_for(check, offer)
    if cleared:
        doubts = ()
    standing = _why_not_a_rival_offer(product, match, offer, rival=rival)
    if standing is None:
        standing = _standing_of_price(offer, price, doubted=bool(doubts), rival=rival)
    if standing in SILENT and rival.set_aside:
        standing = Standing.SET_ASIDE
    return Quote(
        site_name=rival.name,
        offer=offer,
        match=match,
        standing=standing,
        price=deal.total if deal else None,
        currency=currency,
        doubts=doubts,
        cleared=cleared,
        nights_off=rival.nights_off,
        spells=tuple(_trusted_spells(product, match, offer, runs, rival=rival)),
        deal=deal,
        deals=deals,
        shipping_unknown=rival.market.our_shipping is not None and terms.shipping is None,
    )


def past_quote(product: Product, quote: Quote, spell: PriceSpell, *, rival: Rival) -> Quote:
    """Judge one of an offer's past states as if it were today's. It has today's shipping and exchange rate."""
    offer = frozen.replace(
        quote.offer,
        price=spell.price,
        was_price=spell.was_price,
        currency=spell.currency,
        availability=spell.availability,
        other_prices=spell.other_prices,
        doubts=(),
        withdrawn=None,
        seen_at=rival.market.now,
    )
    then = make_quote(product, quote.match, offer, rival=rival.for_past_prices)
    if then.standing not in (Standing.COUNTS, Standing.DOUBTED):
        return then
    doubted = spell.doubted or bool(then.doubts)
    check = rival.cleared.get(offer.external_id)
    run = PriceRun(spell.first_day, spell.last_day, spell.price, spell.currency, False, spell.doubted)
    if check and then.price and run_was_checked(check, run, quote.offer):
        doubted = check.wrong
    return frozen.replace(then, standing=Standing.DOUBTED if doubted else Standing.COUNTS)


def as_lapsed(quote: Quote, last_held: date) -> Quote | None:
    """Make the quote of a match that no longer holds silent. Only its prices up to that day were surely our product's.

    Return None if the offer would not count in any case, as when the shop says that it is gone.
    """
    if quote.standing is not Standing.COUNTS and quote.standing not in SILENT:
        return None
    spells = [replace(spell, last=min(spell.last, last_held)) for spell in quote.spells if spell.first <= last_held]
    return replace(quote, standing=Standing.LAPSED, spells=tuple(spells))


def _why_not_a_rival_offer(product: Product, match: Match, offer: Offer, *, rival: Rival) -> Standing | None:
    """Give the reason to leave the offer out whatever its price, if there is one."""
    if match.kind is MatchKind.SIMILAR:
        return Standing.SIMILAR
    if rival.is_ignored_for(sku=product.sku, brand=product.brand):
        return Standing.IGNORED_RIVAL
    if name_key(offer.seller) in rival.market.ignored_sellers:
        return Standing.IGNORED_SELLER
    if offer.withdrawn is Withdrawal.GONE:
        return Standing.GONE
    if offer.condition.second_hand:
        return Standing.SECOND_HAND
    return None


def _standing_of_price(offer: Offer, price: Decimal | None, *, doubted: bool, rival: Rival) -> Standing:
    """Say that the price counts, or why it doesn't. `price` is in our money."""
    if offer.withdrawn:
        return Standing.VANISHED
    if rival.market.is_stale(offer, rival.nights_off):
        return Standing.STALE
    if offer.availability is Availability.OUT_OF_STOCK:
        return Standing.OUT_OF_STOCK
    if doubted:
        return Standing.DOUBTED
    if not offer.price or price == 0:
        return Standing.NO_PRICE
    if price is None:
        return Standing.NO_RATE
    return Standing.COUNTS


def _doubts_about(price: Decimal | None, currency: str, *, product: Product, rival: Rival) -> Iterator[Doubt]:
    """Yield the doubts that show only beside our own price and the rival's usual currency."""
    if currency != rival.currency:
        yield Doubt.UNUSUAL_CURRENCY
    ours = product.price
    if price and ours and (price > ours * IMPLAUSIBLE_FACTOR or price * IMPLAUSIBLE_FACTOR < ours):
        yield Doubt.FAR_FROM_OURS


def _terms(product: Product, match: Match, offer: Offer, *, currency: str, rival: Rival, market: Market) -> PriceTerms:
    """Say how this offer's amounts, stated in `currency`, turn into figures that we compare."""
    size_ratio = Decimal(1)
    if match.kind is MatchKind.EQUIVALENT:
        size_ratio = Decimal(str(match.size_ratio))
    return PriceTerms(
        market=market,
        currency=currency,
        vat_to_add=Decimal(0) if rival.prices_include_vat else product.vat_or(market.vat),
        size_ratio=size_ratio,
        shipping=_shipping_of(offer, rival=rival, market=market),
    )


def _shipping_of(offer: Offer, *, rival: Rival, market: Market) -> Shipping | None:
    """Give the shipping that is compared, in our money: that of the site's settings, or else the offer's own."""
    if market.our_shipping is None:
        return None
    if rival.shipping:
        return shipping_in_our_money(rival.shipping, rival.currency, vat_to_add=Decimal(0), market=market)
    if offer.shipping:
        vat = Decimal(0) if rival.prices_include_vat else market.vat
        return shipping_in_our_money(offer.shipping, offer.currency or rival.currency, vat_to_add=vat, market=market)
    return None


def _trusted_spells(
    product: Product, match: Match, offer: Offer, runs: Iterable[PriceRun], *, rival: Rival
) -> Iterator[Spell]:
    """Yield the offer's past prices in our money, without those that were doubted or out of stock.

    Past shipping is not kept, so each has today's.
    """
    check = rival.cleared.get(offer.external_id)
    terms = None
    for run in runs:
        currency = run.currency or rival.currency
        if terms is None or terms.currency != currency:
            terms = _terms(product, match, offer, currency=currency, rival=rival, market=rival.market_for_past_prices)
        deals = terms.deals(run.price, run.other_prices)
        deal = terms.deciding_deal(deals)
        if run.out_of_stock or not deal or not deal.price:
            continue
        doubted = run.doubted or any(_doubts_about(deals[0].price, currency, product=product, rival=rival))
        if check and run_was_checked(check, run, offer):
            doubted = check.wrong
        if not doubted:
            lowest = min(each.total for each in deals)
            yield Spell(run.first, run.last, deal.total, lowest if lowest < deal.total else None)
