"""The prices that a schema.org offer gives for members, for a quantity or for a named condition."""

from decimal import Decimal

from pricedawn.extract.markup.things import Thing
from pricedawn.formats.html.schema_values import term
from pricedawn.model.other_prices import OtherPrice, PriceKind
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.terms import Form

_MAX_NAME = 80
_MAX_QUANTITY = 10_000
_INSTALMENTS = ("billingduration", "billingincrement", "leaselength")


def other_price_of(thing: Thing, price: Decimal) -> OtherPrice | None:
    """Say what the price of an offer or a specification needs. None for an instalment, a lease or a least order."""
    if any(name in thing for name in (*_INSTALMENTS, "eligibletransactionvolume")):
        return None
    if any(term(kind) == "installment" for kind in thing.texts("pricecomponenttype") + thing.texts("pricetype")):
        return None
    name = (thing.text("name") or "")[:_MAX_NAME]
    quantity = least_quantity(thing)
    kind = _named_condition(name)
    if "validformembertier" in thing:
        kind = PriceKind.MEMBER
        tiers = [tier.text("name") for tier in thing.things("validformembertier")]
        name = name or ", ".join(tier for tier in tiers if tier)
    if kind is None and quantity > 1:
        kind = PriceKind.QUANTITY
    if kind is None:
        return None
    return OtherPrice(kind=kind, price=price, min_quantity=quantity, label=name)


def least_quantity(thing: Thing) -> int:
    """Give how many units must be bought for this price."""
    for quantity in thing.things("eligiblequantity"):
        whole = (quantity.text("minvalue") or "").partition(".")[0]
        if whole.isascii() and whole.isdigit() and len(whole) < 6 and 1 < int(whole) <= _MAX_QUANTITY:
            return int(whole)
    return 1


def _named_condition(name: str) -> PriceKind | None:
    promotion = read_promotion(name)
    if promotion is None or promotion.form not in (Form.LABEL, Form.SHARE):
        return None
    return promotion.needs
