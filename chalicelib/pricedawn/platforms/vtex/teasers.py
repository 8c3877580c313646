"""VTEX's teasers: the promotions that its checkout applies, and that `Price` therefore lacks.

The search spells their keys as `<Name>k__BackingField` or `Name`, and pages as `name`.
"""

from decimal import Decimal
from typing import Any

from pricedawn.model.frozen import replace
from pricedawn.model.other_prices import PriceKind
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.terms import NOT_PRICE_CUTS, Form, Promotion
from pricedawn.text.shop_json import amount_at, at, first_records, text_at

_TEASER_LISTS = ("Teasers", "PromotionTeasers", "teasers")
MAX_TEASERS = 10
_MAX_PARAMETERS = 10
_MAX_QUANTITY = 1000
_KNOWN_CONDITIONS = {"RestrictionsBins", "PaymentMethodId"}


def teased_promotions(offer: Any, currency: str | None) -> list[Promotion]:
    """Read a seller's teasers. The amount is often only in a teaser's name."""
    teasers = [teaser for name in _TEASER_LISTS for teaser in first_records(at(offer, name), MAX_TEASERS)]
    promotions = [_promotion(teaser, currency) for teaser in teasers]
    return list(dict.fromkeys(promotion for promotion in promotions if promotion))


def _promotion(teaser: Any, currency: str | None) -> Promotion | None:
    name = text_at(_field(teaser, "Name"))
    if not name:
        return None
    named = read_promotion(name, currency, is_promotion=True)
    conditions = _field(teaser, "Conditions")
    effects = _parameters(_field(teaser, "Effects"))
    if (named and named.form in NOT_PRICE_CUTS) or any("Shipping" in effect for effect in effects):
        return None
    unclear = Promotion(form=Form.UNCLEAR, label=name)
    required = _parameters(conditions)
    if required.keys() - _KNOWN_CONDITIONS:
        return unclear
    least = min(int(amount_at(_field(conditions, "MinimumQuantity")) or 1), _MAX_QUANTITY)
    promotion = named
    percent = amount_at(effects, "PercentualDiscount")
    # With a least quantity, the percentage may be off one unit or off all. Only the name tells.
    if percent and least <= 1 and (named is None or named.form is Form.LABEL):
        needs = named.needs if named else None
        promotion = Promotion(form=Form.SHARE, label=name, needs=needs, share=1 - percent / Decimal(100))
    if promotion is None or promotion.form is Form.LABEL:
        return unclear
    if required and promotion.needs is not PriceKind.PAYMENT:
        promotion = replace(promotion, needs=PriceKind.CARD)
    if least > 1 and least != promotion.min_quantity:
        return unclear
    return promotion if promotion.offers_less else unclear


def _field(record: Any, name: str) -> Any:
    for key in (f"<{name}>k__BackingField", name, name[0].lower() + name[1:]):
        value = at(record, key)
        if value is not None:
            return value
    return None


def _parameters(record: Any) -> dict[str, Any]:
    parameters = first_records(_field(record, "Parameters"), _MAX_PARAMETERS)
    return {text_at(_field(parameter, "Name")) or "": _field(parameter, "Value") for parameter in parameters}
