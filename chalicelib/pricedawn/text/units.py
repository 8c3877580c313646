"""Sizes and pack counts out of product titles."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, partial

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.numerals import AmbiguousNumeral, read_numeral


class Dimension(StrEnum):
    VOLUME = "volume"  # ml
    MASS = "mass"  # g
    OUNCES = "ounces"  # of either: the title doesn't say
    DOSE = "dose"  # mg
    ACTIVITY = "activity"  # international units
    STORAGE = "storage"  # GB
    LENGTH = "length"  # mm
    POWER = "power"
    HEAT = "heat"  # BTU
    LIGHT = "light"  # lumens
    VOLTAGE = "voltage"
    CHARGE = "charge"
    PIXELS = "pixels"
    FREQUENCY = "frequency"
    STRENGTH = "strength"  # per cent
    DIOPTRES = "dioptres"


ML_PER_OUNCE = 29.5735
GRAMS_PER_OUNCE = 28.3495
# How many of its dimension's base unit each unit is.
_SCALES: dict[Dimension, dict[str, float]] = {
    Dimension.VOLUME: {
        "ml": 1,
        "cl": 10,
        "l": 1000,
        "floz": ML_PER_OUNCE,
        "qt": 946.353,
        "gal": 3785.41,
        "cuft": 28316.8,
    },
    Dimension.MASS: {"g": 1, "kg": 1000, "lb": 453.592},
    Dimension.OUNCES: {"oz": 1},
    Dimension.DOSE: {"mg": 1, "mcg": 0.001},
    Dimension.ACTIVITY: {"iu": 1},
    Dimension.STORAGE: {"mb": 0.001, "gb": 1, "tb": 1000},
    Dimension.LENGTH: {"mm": 1, "cm": 10, "m": 1000, "inch": 25.4, "ft": 304.8},
    Dimension.POWER: {"w": 1, "kw": 1000},
    Dimension.HEAT: {"btu": 1},
    Dimension.LIGHT: {"lm": 1},
    Dimension.VOLTAGE: {"v": 1},
    Dimension.CHARGE: {"mah": 1, "ah": 1000},
    Dimension.PIXELS: {"mp": 1},
    Dimension.FREQUENCY: {"hz": 1},
    Dimension.STRENGTH: {"percent": 1},
}
_ROUGHLY_CONVERTED = frozenset({"floz", "qt", "gal", "cuft", "lb", "oz", "inch", "ft", "mb", "tb"})
# "1.500 ml" is not one and a half, but "1.500 kg" is.
_SMALL_UNITS = frozenset({"ml", "g", "mg", "mcg", "iu", "w", "mah", "mm", "btu", "lm"})
_PHONE_NETWORKS = ("3g", "4g", "5g")  # more often than grams
_FRACTION = "[1-7]/[2348]"
_NUMBER = rf"[0-9]{{1,2}}[ -]{_FRACTION}|{_FRACTION}|[0-9]{{1,6}}(?:[.,][0-9]{{1,3}})?|(?<=\s)\.[0-9]{{1,2}}"
_DECIMAL = "[0-9]{1,4}(?:[.,][0-9]{1,2})?"
# "160/12,5 mg" and "8+256GB" are two figures with one unit, and in "15 mg/5 ml" the spoonful is not the bottle.
_TWO_FIGURES = re.compile(rf"(?<![\w.,/-])({_DECIMAL}) ?[/+] ?(?={_DECIMAL} ?(mg|mcg|gb)\b)")
_FOR_A_SPOONFUL = re.compile(r"(?:(?<=mg)|(?<=mcg)) ?/ ?(?:[0-9]{1,2}(?:[.,][0-9])? ?)?ml\b")
_DIOPTRES = re.compile(r"(?<= )[+-][0-9]{1,2}[.,](?:00|25|50|75)(?![\w.,])")
_LEADING_COUNT = re.compile(r"([2-9]|[1-4][0-9]) ?x (?=[a-z]{3})")  # "6 x Cola"
_WORD_START = r"(?<![\w.])(?<![a-z0-9]-)"


@dataclass(frozen=True, slots=True)
class Measure:
    amount: float  # in its dimension's base unit
    rounded: bool = False  # it was converted from a unit that converts only roughly


@dataclass(slots=True)
class Sizes:
    measures: dict[Dimension, list[Measure]] = field(default_factory=dict)
    count: int | None = None
    multipack: bool = False  # the count is of things that are also sold singly

    def amounts(self) -> list[float]:
        """Give the amount of every measure, and then the count, which is 0 if there is none."""
        amounts = [measure.amount for measures in self.measures.values() for measure in measures]
        return [*amounts, self.count or 0]


@dataclass(frozen=True, slots=True)
class _Unit:
    name: str  # its key in `_SCALES` and in the word files
    dimension: Dimension
    scale: float


@dataclass(frozen=True, kw_only=True)
class _SizeGrammar:
    """The words for sizes in every language, and the patterns made of them."""

    units: dict[str, _Unit]  # by each word for it
    named_packs: dict[str, int]  # "twin pack" is 2
    telling_pieces: frozenset[str]  # they stay in the title, since 20 tablets are not 20 capsules
    measure: re.Pattern[str]
    pack: re.Pattern[str]
    named_pack: re.Pattern[str]
    name_without_pack: re.Pattern[str]  # the named packs that lack the word "pack", such as "docena"


def take_sizes(text: str) -> tuple[Sizes, str]:
    """Give the sizes in a folded text, and the text without them.

    The `in` tests spare most titles a slow pattern. Each `_take_` function adds what was found to the sizes, and
    gives the text to leave in its place.
    """
    grammar = _grammar()
    sizes = Sizes()
    if "pack" in text or grammar.name_without_pack.search(text):
        text = grammar.named_pack.sub(partial(_take_named_pack, sizes), text)
    if "/" in text or "+" in text:
        text = _FOR_A_SPOONFUL.sub(" ", text)
        text = _TWO_FIGURES.sub(r"\1 \2 ", text)
    leading_count = _LEADING_COUNT.match(text)
    if leading_count:
        _add_count(sizes, int(leading_count[1]), multipack=True)
        text = " " + text[leading_count.end() :]
    text = grammar.measure.sub(partial(_take_measure, sizes), text)
    if " -" in text or " +" in text:
        text = _DIOPTRES.sub(partial(_take_dioptres, sizes), text)
    text = grammar.pack.sub(partial(_take_pack, sizes), text)
    return sizes, text


def _take_named_pack(sizes: Sizes, found: re.Match[str]) -> str:
    _add_count(sizes, _grammar().named_packs[found[0]], multipack=True)
    return " "


def _take_measure(sizes: Sizes, found: re.Match[str]) -> str:
    """Take "330 ml". Figures before it are more lengths in "20 x 30 cm", and a count in "6 x 330 ml"."""
    if found[0] in _PHONE_NETWORKS:
        return found[0]
    unit = _grammar().units[found["unit"]]
    figures = [found["number"]]
    times = found["times"] or ""
    if unit.dimension is Dimension.LENGTH:
        figures += times.split("x")[:-1]
    elif times.strip(" x").isdigit():
        _add_count(sizes, int(times.strip(" x")), multipack=True)
    for figure in figures:
        amount = round(_read_figure(figure.strip(), unit) * unit.scale, 4)
        measure = Measure(amount, rounded=unit.name in _ROUGHLY_CONVERTED)
        if amount and measure not in sizes.measures.get(unit.dimension, ()):
            sizes.measures.setdefault(unit.dimension, []).append(measure)
    return " "


def _take_dioptres(sizes: Sizes, found: re.Match[str]) -> str:
    """Take a lens's power with its sign: -2.50 is not +2.50."""
    amount = float(found[0].replace(",", "."))
    if amount:
        sizes.measures.setdefault(Dimension.DIOPTRES, []).append(Measure(amount))
    return " "


def _take_pack(sizes: Sizes, found: re.Match[str]) -> str:
    count = found["packed"] or found["boxed"] or found["times"] or found["count"]
    piece = found["piece"] or found["pieces"]
    _add_count(sizes, int(count), multipack=bool(found["packed"]) or not piece)
    if piece in _grammar().telling_pieces:
        return f" {piece} "
    return " "


def _add_count(sizes: Sizes, count: int, *, multipack: bool) -> None:
    """Keep the greatest count of the title."""
    if count > (sizes.count or 0):
        sizes.count = count
    if multipack and count > 1:
        sizes.multipack = True


def _read_figure(text: str, unit: _Unit) -> float:
    """Read "1 1/2", "1,5" or "1.500". The unit decides whether the last is thousands."""
    if "/" in text:
        *whole, numerator, denominator = re.split("[ /-]", text)
        return sum(map(int, whole)) + int(numerator) / int(denominator)
    if text.isdecimal():
        return float(text)
    numeral = read_numeral(text)
    if isinstance(numeral, AmbiguousNumeral) and unit.name in _SMALL_UNITS:
        return float(numeral.as_thousands)
    return float(text.replace(",", "."))


@cache
def _grammar() -> _SizeGrammar:
    units_by_name = {}
    for dimension, scales in _SCALES.items():
        for name, scale in scales.items():
            units_by_name[name] = _Unit(name, dimension, scale)
    units = {word: units_by_name[name] for word, name in _keys_by_word("units").items()}
    named_packs = {word: int(count) for word, count in _keys_by_word("named_packs").items()}
    return _SizeGrammar(
        units=units,
        named_packs=named_packs,
        telling_pieces=frozenset(_count_words("telling")),
        measure=_measure_pattern(units),
        pack=_pack_pattern(),
        named_pack=re.compile(rf"\b(?:{_any_of(named_packs)})\b"),
        name_without_pack=re.compile(_any_of(word for word in named_packs if "pack" not in word)),
    )


def _measure_pattern(unit_words: Iterable[str]) -> re.Pattern[str]:
    # A measure may also be glued to the word before it: "bot.750ml", "cola-330ml", "shampoo400ml".
    start = rf"(?=[0-9x.])(?:{_WORD_START}|(?<=[a-z]{{2}}\.)|(?<=[a-z]{{3}}-)|(?<=[a-z]{{6}}))"
    times = r"(?:(?P<times>(?:[0-9]{1,4}(?:[.,][0-9]{1,2})? ?x ?){1,2})|x ?)?"
    end = r"(?:(?!\w|-[0-9]|(?<= w)/)|(?=x ?[0-9]))"  # " w/" is "with", and not watts
    return re.compile(rf"{start}{times}(?P<number>{_NUMBER}) ?-? ?(?P<unit>{_any_of(unit_words)}){end}")


def _pack_pattern() -> re.Pattern[str]:
    pieces = _any_of([*_count_words("pieces"), *_count_words("telling")])
    packs = _any_of(_count_words("packs"))
    containers = _any_of(_count_words("containers"))
    of = _any_of(_count_words("of"))
    count = "[1-9][0-9]{0,3}"
    pack_of = rf"(?:{packs}) ?(?:(?:{of}|x) ?)?(?P<packed>{count})"  # pack of 6
    box_of = rf"(?:{containers}) (?:{of}|x) ?(?P<boxed>{count})"  # box of 20
    times = rf"(?<![0-9] )x ?(?P<times>{count})(?=\W*$|\W*[a-z])"  # x 6
    count_last = rf"(?:{pack_of}|{box_of}|{times})(?: ?(?P<piece>{pieces}))?(?![\w/]|-\w|[.,][0-9])"
    count_first = rf"(?P<count>{count})[ /]?-? ?(?:(?:{packs})|(?P<pieces>{pieces}))(?!\w)"  # 6-pack, 20 tablets
    return re.compile(f"{_WORD_START}(?:{count_last}|{count_first})")


def _keys_by_word(section: str) -> dict[str, str]:
    """Turn a section of the word files around: give each word, with the key that it is listed under."""
    keys = {}
    for language in words_of_every_language(__package__, "unit_words"):
        for key, words in language[section].items():
            keys.update(dict.fromkeys(words, key))
    return keys


def _count_words(kind: str) -> list[str]:
    languages = words_of_every_language(__package__, "unit_words")
    return [word for language in languages for word in language["counts"][kind]]


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return "|".join(map(re.escape, longest_first))
