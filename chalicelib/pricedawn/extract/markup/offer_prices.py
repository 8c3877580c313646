"""Which of a schema.org offer's amounts is the price that anyone pays for one unit."""

from dataclasses import dataclass
from decimal import Decimal

from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.schema_values import term
from pricedawn.model.offer import Doubt
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import Price, parse_price

_FORMER = {"listprice", "strikethroughprice", "msrp", "srp", "rrp", "regularprice"}
_NEVER_THE_PRICE = {"minimumadvertisedprice", "invoiceprice", "deliverychargespecification"}
_NEVER_THE_PRICE |= {"paymentchargespecification", "activationfee", "cleaningfee", "distancefee", "downpayment"}
_CONDITIONS = ("validformembertier", "billingduration", "billingincrement", "leaselength", "eligibletransactionvolume")
_ONE_PIECE = {"", "c62", "ea", "h87", "ct", "un", "unit", "item", "each", "piece", "unidad"}


@dataclass(frozen=True, slots=True)
class Pricing:
    price: Decimal | None = None
    was_price: Decimal | None = None
    currency: str | None = None
    doubts: tuple[Doubt, ...] = ()


def offer_pricing(offer: Thing, usual_currency: str | None) -> Pricing:
    specifications = offer.things("pricespecification")
    specifications += [part for whole in specifications for part in whole.things("pricespecification")]
    stated = next(
        filter(None, (currency_code(t.text("pricecurrency", "currency")) for t in (offer, *specifications))), None
    )
    currency = stated or usual_currency
    amounts: dict[str, list[Price]] = {"plain": [], "sale": [], "former": [], "net": [], "conditional": [], "other": []}
    for thing in (offer, *specifications):
        own = currency_code(thing.text("pricecurrency")) or currency
        if own == currency:
            amounts[_role(thing)] += _prices(thing, currency, "price")
    # An offer's own price is often a copy of one specification, which then says what it is.
    special = {price.amount for role in ("net", "conditional") for price in amounts[role]}
    if len({price.amount for price in amounts["plain"]}) > 1:
        amounts["plain"] = [price for price in amounts["plain"] if price.amount not in special] or amounts["plain"]
    low = _prices(offer, currency, "lowprice") or [p for s in specifications for p in _prices(s, currency, "minprice")]
    high = _prices(offer, currency, "highprice") or [
        p for s in specifications for p in _prices(s, currency, "maxprice")
    ]
    if low and offer.text("offercount") == "1":
        high = high or low
    return _choose(amounts, low, high, currency)


def _choose(amounts: dict[str, list[Price]], low: list[Price], high: list[Price], currency: str | None) -> Pricing:
    former = amounts["former"] + (amounts["plain"] if amounts["sale"] else [])
    is_range = not low or not high or low[0].amount != high[0].amount
    doubts = []
    if prices := amounts["sale"] or amounts["plain"] or amounts["net"]:
        doubts += [Doubt.SEVERAL_PRICES] * (len({round(price.amount, 2) for price in prices}) > 1)
        if low and low[0].amount > prices[0].amount:
            former += low  # a range that leaves the price out is from before the discount
        elif low and high and is_range:
            doubts.append(Doubt.RANGE)
    elif prices := low or high:
        doubts += [Doubt.RANGE] * is_range
    elif prices := former or amounts["conditional"]:  # beside a club's price, the list price is everyone else's
        doubts += [Doubt.CONDITIONAL] * (not former)
    else:
        return Pricing(currency=currency)
    price = prices[0]
    doubts += [Doubt.AMBIGUOUS_NUMBER] * price.ambiguous
    was_price = min((other.amount for other in former if other.amount > price.amount), default=None)
    return Pricing(price.amount, was_price, price.currency or currency, tuple(doubts))


def _prices(thing: Thing, currency: str | None, name: str) -> list[Price]:
    return [price for text in thing.texts(name) if (price := parse_price(text, currency, machine=True))]


def _role(thing: Thing) -> str:
    kinds = thing.types | {term(text) for name in ("pricetype", "pricecomponenttype") for text in thing.texts(name)}
    if kinds & _NEVER_THE_PRICE:
        return "other"
    if kinds & {"installment", "subscription"} or _is_conditional(thing):
        return "conditional"
    if kinds & _FORMER:
        return "former"
    if thing.is_false("valueaddedtaxincluded"):
        return "net"
    return "sale" if "saleprice" in kinds else "plain"


def _is_conditional(thing: Thing) -> bool:
    if any(name in thing for name in _CONDITIONS):
        return True
    if any(term(kind) in ("business", "reseller", "publicinstitution") for kind in thing.texts("eligiblecustomertype")):
        return True
    if any(term(kind) == "leaseout" for kind in thing.texts("businessfunction")):
        return True
    for quantity in thing.things("eligiblequantity"):
        least = parse_price(quantity.text("minvalue") or "")
        if least and least.amount > 1:
            return True
    for quantity in thing.things("referencequantity"):
        # With a `valueReference`, the quantity is the pack's own, and the price is the pack's.
        measured = term(quantity.text("unitcode", "unittext") or "") not in _ONE_PIECE
        if "valuereference" not in quantity and (measured or quantity.text("value") not in (None, "1", "1.0")):
            return True
    return False
