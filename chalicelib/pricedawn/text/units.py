"""Sizes and pack counts out of product titles."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, partial
from importlib.resources import files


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
_ROUNDED = frozenset({"floz", "qt", "gal", "cuft", "lb", "oz", "inch", "ft", "mb", "tb"})  # they convert only roughly
_SMALL = frozenset({"ml", "g", "mg", "mcg", "iu", "w", "mah", "mm", "btu", "lm"})  # "1.500 ml" is not one and a half
_NUMBER = r"[0-9]{1,2}[ -][1-7]/[2348]|[1-7]/[2348]|[0-9]{1,6}(?:[.,][0-9]{1,3})?|(?<=\s)\.[0-9]{1,2}"
_DECIMAL = "[0-9]{1,4}(?:[.,][0-9]{1,2})?"
# "160/12,5 mg" and "8+256GB" are two figures with one unit, and in "15 mg/5 ml" the spoonful is not the bottle.
_TWO_FIGURES = re.compile(rf"(?<![\w.,/-])({_DECIMAL}) ?[/+] ?(?={_DECIMAL} ?(mg|mcg|gb)\b)")
_FOR_A_SPOONFUL = re.compile(r"(?:(?<=mg)|(?<=mcg)) ?/ ?(?:[0-9]{1,2}(?:[.,][0-9])? ?)?ml\b")
_DIOPTRES = re.compile(r"(?<= )[+-][0-9]{1,2}[.,](?:00|25|50|75)(?![\w.,])")
_LEADING_COUNT = re.compile(r"([2-9]|[1-4][0-9]) ?x (?=[a-z]{3})")


@dataclass(frozen=True, slots=True)
class Measure:
    amount: float  # in its dimension's base unit
    rounded: bool = False


@dataclass(slots=True)
class Sizes:
    measures: dict[Dimension, list[Measure]] = field(default_factory=dict)
    count: int | None = None
    multipack: bool = False  # the count is of things that are also sold singly

    def amounts(self) -> list[float]:
        return [*(measure.amount for some in self.measures.values() for measure in some), self.count or 0]


def take_sizes(text: str) -> tuple[Sizes, str]:
    """The sizes in a folded text, and the text without them."""
    grammar, sizes = _grammar(), Sizes()
    if "pack" in text or grammar.odd_pack.search(text):
        text = grammar.named_pack.sub(lambda found: _take_count(sizes, grammar.named_packs[found[0]], True), text)
    if "/" in text or "+" in text:
        text = _TWO_FIGURES.sub(r"\1 \2 ", _FOR_A_SPOONFUL.sub(" ", text))
    if leading := _LEADING_COUNT.match(text):
        text = _take_count(sizes, int(leading[1]), True) + text[leading.end() :]
    text = grammar.measure.sub(partial(_take_measure, sizes), text)
    if " -" in text or " +" in text:
        text = _DIOPTRES.sub(partial(_take_dioptres, sizes), text)
    return sizes, grammar.pack.sub(partial(_take_pack, sizes), text)


def _take_measure(sizes: Sizes, found: re.Match[str]) -> str:
    if found[0] in ("3g", "4g", "5g"):  # a phone's network, more often than grams
        return found[0]
    unit, dimension, scale = _grammar().units[found["unit"]]
    amounts = [found["number"]]
    if found["times"] and dimension is Dimension.LENGTH:
        amounts += found["times"].split("x")[:-1]
    elif found["times"] and (times := found["times"].strip(" x")).isdigit():
        _take_count(sizes, int(times), True)
    for amount in amounts:
        measure = Measure(round(_number(amount.strip(), unit) * scale, 4), unit in _ROUNDED)
        if measure.amount and measure not in sizes.measures.get(dimension, ()):
            sizes.measures.setdefault(dimension, []).append(measure)
    return " "


def _take_dioptres(sizes: Sizes, found: re.Match[str]) -> str:
    """A lens of -2.50 is not one of +2.50."""
    if amount := float(found[0].replace(",", ".")):
        sizes.measures.setdefault(Dimension.DIOPTRES, []).append(Measure(amount))
    return " "


def _take_pack(sizes: Sizes, found: re.Match[str]) -> str:
    count = found["packed"] or found["boxed"] or found["times"] or found["count"]
    piece = found["piece"] or found["pieces"]
    _take_count(sizes, int(count), bool(found["packed"] or not piece))
    return f" {piece} " if piece in _grammar().telling else " "


def _take_count(sizes: Sizes, count: int, multipack: bool) -> str:
    if count > (sizes.count or 0):
        sizes.count = count
    sizes.multipack |= multipack and count > 1
    return " "


def _number(text: str, unit: str) -> float:
    if "/" in text:
        *whole, top, bottom = re.split("[ /-]", text)
        return sum(map(int, whole)) + int(top) / int(bottom)
    whole_part, _, decimals = text.replace(",", ".").partition(".")
    if len(decimals) == 3 and unit in _SMALL and whole_part.strip("0"):
        return float(whole_part + decimals)
    return float(f"{whole_part or 0}.{decimals or 0}")


@dataclass(frozen=True)
class _Grammar:
    units: dict[str, tuple[str, Dimension, float]]
    named_packs: dict[str, int]
    telling: frozenset[str]
    measure: re.Pattern[str]
    pack: re.Pattern[str]
    named_pack: re.Pattern[str]
    odd_pack: re.Pattern[str]


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


@cache
def _grammar() -> _Grammar:
    lists = (file for file in (files(__package__) / "unit_words").iterdir() if file.name.endswith(".toml"))
    languages = [tomllib.loads(file.read_text("utf-8")) for file in lists]
    scales = {unit: (unit, dimension, by) for dimension, units in _SCALES.items() for unit, by in units.items()}
    units = {word: scales[unit] for words in languages for unit, some in words["units"].items() for word in some}
    named = {word: int(n) for words in languages for n, some in words["named_packs"].items() for word in some}
    pieces, packs, containers, of = (
        _any_of(word for words in languages for kind in kinds for word in words["counts"][kind])
        for kinds in (["pieces", "telling"], ["packs"], ["containers"], ["of"])
    )
    start, end, count = r"(?<![\w.])(?<![a-z0-9]-)", r"(?![\w/]|-\w|[.,][0-9])", "[1-9][0-9]{0,3}"
    return _Grammar(
        units=units,
        named_packs=named,
        telling=frozenset(word for words in languages for word in words["counts"]["telling"]),
        measure=re.compile(
            rf"(?=[0-9x.])(?:{start}|(?<=[a-z]{{2}}\.)|(?<=[a-z]{{3}}-)|(?<=[a-z]{{6}}))"
            rf"(?:(?P<times>(?:[0-9]{{1,4}}(?:[.,][0-9]{{1,2}})? ?x ?){{1,2}})|x ?)?"
            rf"(?P<number>{_NUMBER}) ?-? ?(?P<unit>{_any_of(units)})(?:(?!\w|-[0-9]|(?<= w)/)|(?=x ?[0-9]))"
        ),
        pack=re.compile(
            rf"{start}(?:(?:(?:{packs}) ?(?:(?:{of}|x) ?)?(?P<packed>{count})|"
            rf"(?:{containers}) (?:{of}|x) ?(?P<boxed>{count})|(?<![0-9] )x ?(?P<times>{count})(?=\W*$|\W*[a-z]))"
            rf"(?: ?(?P<piece>{pieces}))?{end}|"
            rf"(?P<count>{count})[ /]?-? ?(?:(?:{packs})|(?P<pieces>{pieces}))(?!\w))"
        ),
        named_pack=re.compile(rf"\b(?:{_any_of(named)})\b"),
        odd_pack=re.compile(_any_of(word for word in named if "pack" not in word)),
    )
