"""A promotion's text in the plain form that the grammar's patterns read, and the words of those patterns.

"Llevá la 2ª unidad a $1.500" becomes "lleva la #2 unidad a ¤0", where "¤0" is the first of its amounts.
All languages are tried at once, since shops mix them.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from pricedawn.language.word_files import words_of_every_language
from pricedawn.model.other_prices import PriceKind
from pricedawn.text.currencies import SIGN, currency_of
from pricedawn.text.numerals import NUMERAL
from pricedawn.text.prices import Price, parse_number
from pricedawn.text.tokens import fold

_PACKAGE = "pricedawn.text.promotions"
_TOKEN = re.compile(r"[¤#]\d+|[^\W\d_]+|\d+(?:[.,]\d+)*|[%+/|\"']|-(?= ?[\d¤])")
_PLAIN_WORD = re.compile(r"[a-z]+")  # once folded, every word of the lists is spelt with these
_DIGIT = re.compile(r"\d")
_BREAK = re.compile(r"[_()\[\]!¡;•·]|\s[-–—]\s(?!\d+ ?%)|(?<=[^\W\d]{5})\.\s")
_SIGNED_BEFORE = rf"(?:{SIGN}) ?(?P<after_sign>{NUMERAL})(?![\d.,]* ?%)"
_SIGNED_AFTER = rf"(?<![\d.,])(?P<before_sign>{NUMERAL}) ?(?:{SIGN})(?! ?\d[\d.,]*+(?! ?(?:%|x|[^\W\d])))"
_UNITS_OF_CONTENTS = ("ml", "cl", "l", "g", "kg", "oz")
_SLOT = re.compile(r"(?<!\?P)<(\w+)>")


@dataclass(frozen=True, slots=True)
class PlainText:
    text: str  # words and signs parted by single spaces, with "|" between clauses
    amounts: tuple[Price, ...]

    def find(self, template: str) -> re.Match[str] | None:
        """Find the first whole words that fit a template."""
        return pattern(template).search(self.text)

    def amount(self, placeholder: str) -> Price:
        return self.amounts[int(placeholder.removeprefix("¤"))]


def plain_text_of(text: str, currency: str | None) -> PlainText:
    """Make a text plain. `currency` is what a bare or shared sign stands for."""
    amounts: list[Price] = []

    def placeholder(found: re.Match[str]) -> str:
        price = parse_number(found["after_sign"] or found["before_sign"], currency_of(found[0], currency))
        if price is None:
            return " "
        amounts.append(price)
        return f" ¤{len(amounts) - 1} "

    text = text.replace("¤", " ").replace("#", " ").replace("−", "-").replace("&", " and ")
    if _DIGIT.search(text):
        text = _amount_pattern().sub(placeholder, text)
        text = _ordinal_pattern().sub(r" #\1 ", text)
    ordinals = _numbers_by_word("ordinals")
    tokens = _TOKEN.findall(fold(_BREAK.sub(" | ", text)))
    words = [f"#{ordinals[token]}" if token in ordinals else token for token in tokens]
    return PlainText(" ".join(words).strip("| "), tuple(amounts))


@cache
def pattern(template: str) -> re.Pattern[str]:
    """Compile a template, in which `<take>` stands for any phrase of that list, to match whole words only."""
    filled = _SLOT.sub(_slot_pattern, template)
    return re.compile(rf"(?<!\S)(?:{filled})(?!\S)")


def count_of(token: str) -> int:
    """Give the number in "3", "#3" or "tres"."""
    return _numbers_by_word("counts").get(token) or int(token.removeprefix("#"))


def condition_phrases() -> Iterator[str]:
    """Give the phrases that, beside an amount, say that it needs a card, a membership, a code or a way of paying."""
    for language in words_of_every_language(_PACKAGE):
        for phrases in language["needs"].values():
            yield from (phrase.strip() for phrase in phrases.split(","))


def plain_words(text: str) -> set[str]:
    return set(_PLAIN_WORD.findall(fold(text)))


def has_words_of(words: set[str], lists: tuple[str, ...]) -> bool:
    """Whether all the words of some phrase in these lists are among those given. It is much quicker than a pattern."""
    phrases = _phrases_by_longest_word(lists)
    return any(phrase <= words for word in words & phrases.keys() for phrase in phrases[word])


@cache
def longest_words(lists: tuple[str, ...]) -> frozenset[str]:
    """Give the longest word of each phrase in these lists."""
    return frozenset(_phrases_by_longest_word(lists))


@cache
def _phrases_by_longest_word(lists: tuple[str, ...]) -> dict[str, list[set[str]]]:
    phrases: dict[str, list[set[str]]] = {}
    for name in lists:
        for words in map(plain_words, _phrases_by_list()[name]):
            phrases.setdefault(max(words, key=len), []).append(words)
    return phrases


def _slot_pattern(slot: re.Match[str]) -> str:
    if slot[1] == "amount":
        return r"¤\d+"
    if slot[1] == "percent":
        return r"(?:- )?(?P<percent>\d{1,3}(?:[.,]\d\d?)?) %"
    spellings = {" ".join(_TOKEN.findall(fold(phrase))) for phrase in _phrases_by_list()[slot[1]]}
    alternatives = [re.escape(spelling) for spelling in sorted(spellings, key=lambda text: (-len(text), text))]
    if slot[1] == "count":
        alternatives.append(r"[1-9]\d{0,2}")
    return f"(?:{'|'.join(alternatives)})"


@cache
def _phrases_by_list() -> dict[str, list[str]]:
    """Join the languages' word lists, by the names that templates use.

    Each condition has two lists. "card" has the phrases that always mean it, and "card_discount" adds those that
    mean it only beside a discount.
    """
    lists: dict[str, list[str]] = {}

    def add(name: str, phrases: str) -> None:
        lists.setdefault(name, []).extend(phrase.strip() for phrase in phrases.split(",") if phrase.strip())

    for language in words_of_every_language(_PACKAGE):
        for name, phrases in language["words"].items():
            add(name, phrases)
        for kind in PriceKind:
            sure = language["needs"].get(kind, "")
            add(kind, sure)
            add(f"{kind}_discount", f"{sure},{language['needs_of_discounts'].get(kind, '')}")
            add("condition", sure)
            add("loose_condition", language["needs_of_discounts"].get(kind, ""))
        add("ordinal_ending", language["ordinals"]["endings"])
    lists["count"] = list(_numbers_by_word("counts"))
    lists["ordinal"] = list(_numbers_by_word("ordinals"))
    for language in words_of_every_language("pricedawn.text", "unit_words"):
        for unit, spellings in language["units"].items():
            add("measure", ",".join([unit, *spellings]))
            if unit in _UNITS_OF_CONTENTS:
                add("contents", ",".join([unit, *spellings]))
    return lists


@cache
def _numbers_by_word(table: str) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for language in words_of_every_language(_PACKAGE):
        for number, words in language[table].items():
            if number.isdigit():
                numbers |= {fold(word.strip()): int(number) for word in words.split(",")}
    return numbers


@cache
def _ordinal_pattern() -> re.Pattern[str]:
    endings = "|".join(_phrases_by_list()["ordinal_ending"])
    return re.compile(rf"(?<![^\W_])(?<![\d][.,])([2-6])(?:\.? ?[ºª°]|(?:{endings})(?![^\W_]))", re.IGNORECASE)


@cache
def _amount_pattern() -> re.Pattern[str]:
    return re.compile(f"{_SIGNED_BEFORE}|{_SIGNED_AFTER}")
