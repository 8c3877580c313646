"""Which of a schema.org offer's amounts is the price that anyone pays for one unit."""

from dataclasses import dataclass, field
from decimal import Decimal

from pricedawn.extract.markup.other_prices import least_quantity, other_price_of
from pricedawn.extract.markup.things import Thing
from pricedawn.extract.words import Cue, cues_in
from pricedawn.formats.html.schema_values import term
from pricedawn.model.frozen import replace
from pricedawn.model.offer import Doubt
from pricedawn.model.other_prices import OtherPrice
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import Price, parse_price

_FORMER_TYPES = {"listprice", "strikethroughprice", "msrp", "srp", "rrp", "regularprice"}
_UNRELATED_TYPES = {
    "minimumadvertisedprice",
    "invoiceprice",
    "deliverychargespecification",
    "paymentchargespecification",
    "activationfee",
    "cleaningfee",
    "distancefee",
    "downpayment",
}
_CONDITIONS = ("validformembertier", "billingduration", "billingincrement", "leaselength", "eligibletransactionvolume")
_TRADE_CUSTOMERS = ("business", "reseller", "publicinstitution")
_UNITS_OF_ONE_PIECE = {"", "c62", "ea", "h87", "ct", "un", "unit", "item", "each", "piece", "unidad"}


@dataclass(frozen=True, slots=True, kw_only=True)
class OfferPricing:
    price: Decimal | None = None
    was_price: Decimal | None = None
    currency: str | None = None
    doubts: tuple[Doubt, ...] = ()
    includes_tax: bool | None = None  # None if the markup does not say
    other_prices: tuple[OtherPrice, ...] = ()


@dataclass(slots=True)
class _OfferAmounts:
    """The amounts of an offer and its price specifications, by what each is."""

    plain: list[Price] = field(default_factory=list)
    sale: list[Price] = field(default_factory=list)
    former: list[Price] = field(default_factory=list)
    net: list[Price] = field(default_factory=list)
    conditional: list[Price] = field(default_factory=list)
    other_prices: list[OtherPrice] = field(default_factory=list)  # the conditional ones whose kind we know
    low: list[Price] = field(default_factory=list)  # the ends of a range
    high: list[Price] = field(default_factory=list)

    def add(self, thing: Thing, currency: str | None) -> None:
        """Put the price of an offer or a specification in its list."""
        types = thing.types
        for name in ("pricetype", "pricecomponenttype"):
            types.update(map(term, thing.texts(name)))
        if types & _UNRELATED_TYPES:
            return
        prices = _prices([thing], "price", currency)
        if types & {"installment", "subscription"} or _is_conditional(thing):
            self.conditional += prices
            if prices and not prices[0].ambiguous and _is_a_shoppers_price_for_one(thing):
                other = other_price_of(thing, prices[0].amount)
                if other and not thing.is_false("valueaddedtaxincluded"):
                    self.other_prices.append(other)
        elif types & _FORMER_TYPES:
            self.former += prices
        elif thing.is_false("valueaddedtaxincluded"):
            self.net += prices
        elif "saleprice" in types:
            self.sale += prices
        else:
            self.plain += prices


def offer_pricing(offer: Thing, usual_currency: str | None) -> OfferPricing:
    """Read an offer's price, former price and currency, with the doubts that its markup leaves."""
    specifications = offer.things("pricespecification")
    specifications += [part for whole in specifications for part in whole.things("pricespecification")]
    currency = _stated_currency([offer, *specifications]) or usual_currency
    amounts = _OfferAmounts()
    for thing in (offer, *specifications):
        if currency_code(thing.text("pricecurrency")) in (None, currency):
            amounts.add(thing, currency)
    # An offer's own price is often a copy of one specification, which then says what it is.
    if len({price.amount for price in amounts.plain}) > 1:
        explained = {price.amount for price in amounts.net + amounts.conditional}
        amounts.plain = [price for price in amounts.plain if price.amount not in explained] or amounts.plain
    amounts.low = _prices([offer], "lowprice", currency) or _prices(specifications, "minprice", currency)
    amounts.high = _prices([offer], "highprice", currency) or _prices(specifications, "maxprice", currency)
    if not amounts.high and offer.text("offercount") == "1":
        amounts.high = amounts.low
    pricing = _choose_price(amounts, currency)
    includes_tax = _includes_tax(pricing, [offer, *specifications])
    return replace(pricing, includes_tax=includes_tax, other_prices=tuple(amounts.other_prices))


def _includes_tax(pricing: OfferPricing, things: list[Thing]) -> bool | None:
    """Say whether the price is with tax, by the things that give this amount or none."""
    answers = set()
    for thing in things:
        is_gross = thing.is_true("valueaddedtaxincluded")
        if not is_gross and not thing.is_false("valueaddedtaxincluded"):
            continue
        amounts = [price.amount for price in _prices([thing], "price", pricing.currency)]
        if not amounts or pricing.price in amounts:
            answers.add(is_gross)
    return max(answers, default=None)


def _stated_currency(things: list[Thing]) -> str | None:
    for thing in things:
        currency = currency_code(thing.text("pricecurrency", "currency"))
        if currency:
            return currency
    return None


def _choose_price(amounts: _OfferAmounts, currency: str | None) -> OfferPricing:
    """Take a price for everyone; or else an end of the range; or else a list price; or else a conditional one."""
    former = list(amounts.former)
    if amounts.sale:
        former += amounts.plain
    low = amounts.low
    high = amounts.high
    ends_are_equal = low and high and low[0].amount == high[0].amount
    is_range = (low or high) and not ends_are_equal
    for_everyone = amounts.sale or amounts.plain or amounts.net
    prices = for_everyone or low or high or former or amounts.conditional
    if not prices:
        return OfferPricing(currency=currency)

    price = prices[0]
    doubts = []
    if for_everyone:
        if len({round(other.amount, 2) for other in prices}) > 1:
            doubts.append(Doubt.SEVERAL_PRICES)
        if low and low[0].amount > price.amount:
            former += low  # a range that leaves the price out is from before the discount
        elif low and high and is_range:
            doubts.append(Doubt.RANGE)
    elif is_range:
        doubts.append(Doubt.RANGE)
    elif prices is amounts.conditional:  # beside a club's price, the list price is what everyone else pays
        doubts.append(Doubt.CONDITIONAL)
    if price.ambiguous:
        doubts.append(Doubt.AMBIGUOUS_NUMBER)
    return OfferPricing(
        price=price.amount,
        was_price=min((other.amount for other in former if other.amount > price.amount), default=None),
        currency=price.currency or currency,
        doubts=tuple(doubts),
    )


def _prices(things: list[Thing], name: str, currency: str | None) -> list[Price]:
    """Read the amounts in one property of these things."""
    prices = (parse_price(text, currency, machine=True) for thing in things for text in thing.texts(name))
    return [price for price in prices if price]


def _is_conditional(thing: Thing) -> bool:
    """Whether the price is only for some buyers, for a lease, for several units or for a measure."""
    if any(name in thing for name in _CONDITIONS):
        return True
    if cues_in((thing.text("name") or "")[:60]) >= {Cue.PRICE, Cue.CONDITIONAL}:  # as in "Precio con tarjeta"
        return True
    return least_quantity(thing) > 1 or not _is_a_shoppers_price_for_one(thing)


def _is_a_shoppers_price_for_one(thing: Thing) -> bool:
    """Whether the price is neither for traders, nor for a lease, nor for a measure."""
    if any(term(kind) in _TRADE_CUSTOMERS for kind in thing.texts("eligiblecustomertype")):
        return False
    if any(term(kind) == "leaseout" for kind in thing.texts("businessfunction")):
        return False
    return all(_is_one_unit(quantity) for quantity in thing.things("referencequantity"))


def _is_one_unit(quantity: Thing) -> bool:
    """Whether the quantity that a price is for is one piece or one pack."""
    if "valuereference" in quantity:  # then the quantity is the pack's own, and so the price is the pack's
        return True
    unit = term(quantity.text("unitcode", "unittext") or "")
    return unit in _UNITS_OF_ONE_PIECE and quantity.text("value") in (None, "1", "1.0")
