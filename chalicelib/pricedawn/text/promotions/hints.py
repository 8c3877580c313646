"""Quick tests of whether a text is worth the grammar's time. Few of a page's lines, or of a list's titles, are."""

import re

from pricedawn.text.promotions.plain_text import has_words_of, longest_words, pattern, plain_words
from pricedawn.text.tokens import fold

# As in "3x2", "2 for £5", "2/$5", "2ª", "2do", "6+" and "B2G1". It opens with a digit, which lets a search skip ahead.
_FIGURE = re.compile(
    r"\d(?:(?<=\bb\d)g\d\b|(?<![^\W_]\d)(?<![.,]\d)\d?"
    r"(?: ?(?:[x×]|por|for) ?(?:$|the |\d\d?(?![\d.,])|\D{0,9}[$£€]|\d[\d.,]* ?(?:[$£€]|[A-Z]{3}))"
    r"| ?/ ?[$£€]|\.? ?[ºª°]|(?:[dtr][oa]|er[oa]?|nd|rd|[ao])\b| ?\+))",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_SURE_LISTS = ("condition", "two_for_one", "trade", "pay", "ordinal")
_LISTS_OF_QUANTITIES = ("take", "buy", "unit", "or_more", "for")
_ALL_LISTS = (*_SURE_LISTS, *_LISTS_OF_QUANTITIES, "loose_condition")
_QUANTITY = r"(?:<take>|<buy>)(?: <at_least>)? <count>|<count> (?:<unit>|<or_more>|<for> <count>)"
_WORD_OR_NUMBER = re.compile(r"[^\W\d_]+|\d+")
_AMOUNT_OR_SHARE = re.compile(r"[%$£€]")


def may_offer_less(text: str) -> bool:
    """Whether a line names a quantity or a condition, as some line of every promotion does."""
    has_digit = _DIGIT.search(text)
    if has_digit and _FIGURE.search(text):
        return True
    words = plain_words(text)
    if words.isdisjoint(longest_words(_ALL_LISTS)):
        return False
    if has_words_of(words, _SURE_LISTS) or (has_digit and has_words_of(words, ("loose_condition",))):
        return True
    if not has_digit and words.isdisjoint(longest_words(("count",))):
        return False
    return bool(pattern(_QUANTITY).search(" ".join(_WORD_OR_NUMBER.findall(fold(text)))))


def title_may_offer_less(title: str) -> bool:
    """Whether a title has the figures or the words of a promotion. Its "6 unidades" or "tarjeta" alone tell nothing."""
    if _FIGURE.search(title) or _AMOUNT_OR_SHARE.search(title):
        return True
    return has_words_of(plain_words(title), ("pay", "buy", "two_for_one", "ordinal"))


def may_offer_free_shipping(text: str) -> bool:
    return bool(_DIGIT.search(text)) and has_words_of(plain_words(text), ("shipping",))
