"""What an item's text says."""

import html
import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain, pairwise

from pricedawn.match.item import DESCRIPTION_LENGTH, Item
from pricedawn.match.lexicon import Meaning, WordRole, phrases
from pricedawn.text.tokens import atoms, fold, stem
from pricedawn.text.units import Dimension, Sizes, take_sizes

TITLE_LENGTH = 300
_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)+(?![^\W_])|(?<![/-])[cpsw]/(?= ?[a-z]{3})|[^\W_]+|\+")
_CODE = re.compile(r"(?<![a-z0-9])(?=[a-z/.-]*[0-9])[a-z0-9]+(?:[-/.][a-z0-9]+)*")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_CODE_MARKS = str.maketrans("", "", "-/.")
_ATTACHED_PLUS = re.compile(r"(?<=[a-z0-9])\+(?!\w)")
_JOINED_INITIALS = re.compile(r"\b([a-z]) ?& ?([a-z])\b")
_NAMED_NUMBER = re.compile(r"(?:no|nro|n|v|vol|spf|fps)(?=[0-9]+$)")
_SHORT_MODEL = re.compile(r"[a-z]?[0-9]{1,5}(?:[a-z]|x[a-z])?")
_LOST_DECIMAL_POINT = re.compile(r"(?<=\bx )([0-9]{1,2}) ([0-9]{1,2})(?= ?(?:ml|gr?|kg|lt?)\b)")
_TWO_NUMBERS = re.compile("[0-9] [0-9]")
_UNPUNCTUATED = re.compile("[a-z0-9 ]+")
_BROKEN_DECIMALS = [
    re.compile(r"\b(0) ([0-9]{1,2})\b"),
    re.compile(r"\b([0-9]{1,2}) (5)(?= ?(?:mg|ml|gr)\b| g\b)"),
    re.compile(r"\b([12]) (5|25|75)(?= ?(?:kg|lts?|l|litros?)\b)"),
]
_GENERATIONS = frozenset("2345")
_COMPATIBLE = stem("compatible")  # in Spanish too; "compatible with" is another phrase
_SHORTEST_CODE = 4
_REMEMBERED = 50_000


@dataclass(slots=True)
class Phrasing:
    """The words of a text, and what the word lists make of them."""

    stems: list[str]  # every word as written, stop words too
    words: list[str] = field(default_factory=list)  # stems, and the lists' own names for what they know
    spelt: dict[str, str] = field(default_factory=dict)  # how the text wrote the words that the lists renamed
    forms: set[str] = field(default_factory=set)
    accessories: set[str] = field(default_factory=set)
    variants: set[str] = field(default_factory=set)
    facets: dict[str, set[str]] = field(default_factory=dict)
    denied: list[str] = field(default_factory=list)  # what it is "without"
    extras: list[str] = field(default_factory=list)  # the first word of each thing after a "+"
    target_from: int | None = None  # where the words after "for" begin


@dataclass(slots=True)
class TitleReading:
    said: Phrasing
    sizes: Sizes
    brand: tuple[str, ...]
    mpn: str
    codes: tuple[str, ...]  # model codes without their punctuation, the MPN among them
    numbered: bool  # some word is not only letters
    short_models: list[str]  # "15", "a15", "5600x"
    fragrance: bool
    squashed: str  # the title and the MPN with no spaces or punctuation
    joints: tuple[int, ...]  # where runs of letters or digits meet in `squashed`
    initials: str  # of `said.stems`
    description: str
    described_sizes: Sizes | None = None  # read from the description on first need
    described: Phrasing | None = None

    def describe(self, text: str | None) -> None:
        if text:
            self.description = fold(text[:DESCRIPTION_LENGTH])

    def description_says(self) -> Phrasing:
        self.described = self.described or read_phrasing(self.description)
        return self.described


def read(item: Item) -> TitleReading:
    title = " ".join(fold(_without_markup(item.title[:TITLE_LENGTH])).split())
    sizes, rest = take_sizes(_with_decimal_point(title))
    said = read_phrasing(rest)
    if "+" in rest and any(len(sizes.measures.get(kind, ())) > 1 for kind in (Dimension.VOLUME, Dimension.MASS)):
        said.forms.add("set")  # "100 ml + 10 ml"
    if title.startswith("pack ") and not sizes.count:
        said.forms.add("set")
    if "(t)" in title and "concentration" in said.facets:
        said.forms.add("tester")
    if "supply" in said.facets and _COMPATIBLE in said.words:
        said.forms.add("copy")
    if item.second_hand:
        said.forms.add("used")
    brand = _brand_words(item.brand[:TITLE_LENGTH]) if item.brand else ()
    if unsaid := [word for word in brand if word not in said.words]:
        said.words += unsaid
        said.stems += brand
    mpn_atoms = atoms(fold(item.mpn[:TITLE_LENGTH])) if item.mpn else []
    mpn = "".join(mpn_atoms)
    if len(mpn) < 3 or len(set(mpn)) == 1 or (mpn.isalpha() and len(mpn_atoms) > 1 and " " in (item.mpn or "")):
        mpn = ""  # "n/a", "0000", "does not apply"
    codes = [code for chunk in rest.split() if not chunk.isalpha() for code in _codes(chunk)]
    parts = [*chain.from_iterable(map(_atoms, title.split())), *mpn_atoms]
    if said.variants or "suffix" in said.facets:
        said.variants.update(_suffixes(said))
    numbered = [word for word in said.words if not word.isalpha()]
    return TitleReading(
        said=said,
        sizes=sizes,
        brand=brand,
        mpn=mpn,
        codes=tuple(code for code in dict.fromkeys([mpn, *codes]) if _is_code(code, mpn)),
        numbered=bool(numbered),
        short_models=list(filter(_SHORT_MODEL.fullmatch, numbered)),
        fragrance="concentration" in said.facets or title.startswith("perfume"),
        squashed="".join(parts),
        joints=tuple(accumulate(map(len, parts), initial=0)),
        initials="".join([word[0] for word in said.stems]),
        description=fold(item.description[:DESCRIPTION_LENGTH]) if item.description else "",
    )


def _split(text: str) -> list[str]:
    if "&" in text:
        text = _JOINED_INITIALS.sub(r"\1\2", text)
    if "+" in text:
        text = _ATTACHED_PLUS.sub(_plus, text)
    text = text.replace("'s", "s")
    if "/ " in text:  # "c/ gas" is the one token that looks past a space
        return [part for token in _TOKEN.findall(text) for part in _stems(token)]
    return list(chain.from_iterable(map(_chunk_stems, text.split())))


def read_phrasing(text: str) -> Phrasing:
    stems = _split(text)
    said, table = Phrasing(stems), phrases()
    position, previous, included = 0, None, False
    while position < len(stems):
        word = stems[position]
        position += 1
        if word == "s/" and _names_a_flavour(stems[position:]):
            continue  # "sabor", and not "sin"
        if previous is None and word not in table and word != "+":
            said.words.append(word)
            continue
        meaning = None
        for rest, candidate in table.get(word, ()):
            if not rest or stems[position : position + len(rest)] == rest:
                meaning, position = candidate, position + len(rest)
                if meaning.word != word:
                    said.spelt[meaning.word] = " ".join([word, *rest])
                break
        if meaning is None and previous is None and word != "+":
            said.words.append(word)
        elif not meaning or meaning.role is not WordRole.STOP:
            included = included or previous in (WordRole.WITH, "+")
            previous = _note(said, meaning or Meaning(WordRole.WORD, word), previous, included)
    return said


def _names_a_flavour(stems: list[str]) -> bool:
    """Tell whether these words begin with a flavour."""
    meanings = phrases().get(stems[0], ()) if stems else ()
    return any("flavour" in meaning.facets and stems[1 : 1 + len(rest)] == rest for rest, meaning in meanings)


def _note(said: Phrasing, meaning: Meaning, previous: WordRole | str | None, included: bool) -> WordRole | str | None:
    """Add a phrase to what was said. Returns it if it bears on the next one."""
    role, word = meaning.role, meaning.word
    if word == "+":
        return word
    if role is WordRole.FOR and said.target_from is None:
        said.target_from = len(said.words)
    if role in (WordRole.WITH, WordRole.FOR, WordRole.WITHOUT):
        return role
    if role is WordRole.FILLER:
        if meaning.facets and previous is not WordRole.WITHOUT:
            _classify(said, meaning, included)
        return None
    if previous is WordRole.WITHOUT and not word.isdigit():
        said.words.append(f"-{word}")
        said.denied.append(word)
    else:
        said.words.append(word)
        if previous == "+":
            said.extras.append(word)
        _classify(said, meaning, included)
    return None


def _classify(said: Phrasing, meaning: Meaning, included: bool) -> None:
    if meaning.role is WordRole.FORM and not (included and meaning.word in ("set", "refill")):
        said.forms.add(meaning.word)
    elif meaning.role is WordRole.ACCESSORY and not included:
        said.accessories.add(meaning.word)
    elif meaning.role is WordRole.VARIANT:
        said.variants.add(meaning.word)
    for facet in meaning.facets:
        said.facets.setdefault(facet, set()).add(meaning.word)


def _plus(found: re.Match[str]) -> str:
    """ "S24+" is a model, and "SPF 50+" a number."""
    last_word = found.string[: found.start()].rpartition(" ")[2]
    return " " if last_word.isdigit() or _NAMED_NUMBER.match(last_word) else " plus "


# Titles repeat their words, so what a regular expression makes of the text between two spaces is remembered.
_atoms = lru_cache(maxsize=_REMEMBERED)(atoms)


@lru_cache(maxsize=_REMEMBERED)
def _chunk_stems(chunk: str) -> tuple[str, ...]:
    if chunk.isalpha():
        return (stem(chunk),)
    return tuple(chain.from_iterable(map(_stems, _TOKEN.findall(chunk))))


@lru_cache(maxsize=_REMEMBERED)
def _codes(chunk: str) -> list[str]:
    return [code.translate(_CODE_MARKS) for code in _CODE.findall(chunk) if not _is_decimal(code)]


@lru_cache(maxsize=_REMEMBERED)
def _brand_words(brand: str) -> tuple[str, ...]:
    return tuple(read_phrasing(fold(brand)).words)


def _stems(token: str) -> tuple[str, ...]:
    if token[0].isdigit():
        return (token if token == "0.0" else token.removesuffix(".0"),)
    if label := _NAMED_NUMBER.match(token):
        return (label[0], token[label.end() :]) if label[0] in ("spf", "fps") else (token[label.end() :],)
    return (stem(token),)


def _suffixes(said: Phrasing) -> list[str]:
    """Words that name a variant only where they stand: "4070 Super", "664 XL", "Pro 2"."""
    suffixes = said.facets.get("suffix", ())
    return [
        word
        for before, word in pairwise(said.words)
        if (word in suffixes and before[-1].isdigit()) or (before in said.variants and word in _GENERATIONS)
    ]


def _with_decimal_point(title: str) -> str:
    """Mend "x 7 5 ml" and "2 25 l", which is what a title taken from a URL makes of "x 7.5 ml" and "2,25 l"."""
    if "x " in title:
        title = _LOST_DECIMAL_POINT.sub(r"\1.\2", title)
    if _TWO_NUMBERS.search(title) and _UNPUNCTUATED.fullmatch(title):
        for broken in _BROKEN_DECIMALS:
            title = broken.sub(r"\1.\2", title)
    return title


def _without_markup(title: str) -> str:
    return html.unescape(_TAG.sub(" ", title)) if "<" in title or ";" in title else title


def _is_decimal(code: str) -> bool:
    return "." in code and len(code) < 7


def _is_code(code: str, mpn: str) -> bool:
    if code != mpn and (code in phrases() or _NAMED_NUMBER.match(code)):  # "ps5" and "spf50" are on many products
        return False
    if code.isdigit() and code != mpn:
        return len(code) >= _SHORTEST_CODE and not (len(code) == 4 and code[:2] in ("19", "20"))
    return len(code) >= _SHORTEST_CODE or (len(code) == 3 and code[0].isalpha() and code[2].isdigit())
