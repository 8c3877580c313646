"""Promotions in a product's title, where "2x1" is more often a size, and "leve 6 pague 5" a pack."""

from pricedawn.model.frozen import replace
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.hints import title_may_offer_less
from pricedawn.text.promotions.plain_text import PlainText, pattern, plain_text_of
from pricedawn.text.promotions.terms import Form, Promotion

_CONTENTS = r"\d\S* <contents>"  # a weight or a volume, so that "3x2" is not the thing's width and length
_USUAL_TIMES = r"2 x 1|3 x 2|4 x 3"
_USUAL_PACK = 6  # units. From here on, "leve 12 pague 11" is more often printed on a pack than offered by a shop.


def promotion_in_title(title: str, currency: str | None) -> Promotion | None:
    """Give the promotion that a title offers, or None."""
    if not title_may_offer_less(title):
        return None
    plain = plain_text_of(title, currency)
    promotion = read_promotion(title, currency, is_promotion=_has_times_beside_contents(plain))
    if promotion is None or not promotion.offers_less:
        return None
    if promotion.amount and promotion.min_quantity == 1:
        return None  # as in "Tarjeta prepago $5.000"
    if promotion.min_quantity == 1 and not plain.find("<off>|<save>"):
        return None  # as in "Chocolate Club 70%"
    if promotion.amount or plain.find(r"%|#\d|<half>"):
        return promotion
    return _with_free_units(promotion, plain)


def _with_free_units(promotion: Promotion, plain: PlainText) -> Promotion | None:
    """Judge a "3x2" or a "lleva 3 paga 2". The free units may be in the pack, and so in its price already."""
    if plain.find(r"<pack>|\d+ <unit>|\d \+ \d"):
        return None
    if _may_be_the_pack(promotion.min_quantity, plain):
        return replace(promotion, form=Form.UNCLEAR)
    if plain.find("<promotion>") or _has_times_beside_contents(plain):
        return promotion
    if plain.find(r"\d+ x \d+"):
        return None
    if plain.find(r"(?:^|\| )(?:<take>|<buy>|<pay>|<two_for_one>|\d <for>)"):
        return promotion
    return replace(promotion, form=Form.UNCLEAR)


def _may_be_the_pack(quantity: int, plain: PlainText) -> bool:
    """Whether the quantity is a pack's: a large one, or a repeated one as in "4 rolos leve 4 pague 3"."""
    if quantity >= _USUAL_PACK:
        return True
    mentions = pattern(rf"{quantity}(?! (?:<contents>|<measure>)(?!\S))").findall(plain.text)
    return len(mentions) > 1


def _has_times_beside_contents(plain: PlainText) -> bool:
    """Whether a title that gives its weight or volume also starts or ends with such as "2x1"."""
    if not plain.find(_CONTENTS):
        return False
    return bool(pattern(rf"^(?:{_USUAL_TIMES})|(?:{_USUAL_TIMES})$").search(plain.text))
