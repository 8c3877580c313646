"""The word lists in words/, as one table from a phrase to its meaning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

from pricedawn.language.word_files import words_of_every_language
from pricedawn.text.tokens import stem


class WordRole(Enum):
    STOP = auto()
    WITH = auto()
    FOR = auto()
    WITHOUT = auto()
    FILLER = auto()
    FORM = auto()
    ACCESSORY = auto()
    VARIANT = auto()
    WORD = auto()


@dataclass(frozen=True, slots=True)
class Meaning:
    role: WordRole
    word: str  # the same in every language
    facets: tuple[str, ...] = ()  # "orange" is a colour and a flavour


Phrases = dict[str, list[tuple[list[str], Meaning]]]


@cache
def answers() -> dict[str, str]:
    """From what a person wrote to "yes", "no" or "undo"."""
    return {
        word: answer
        for lists in words_of_every_language(__package__)
        for answer, words in lists["answers"].items()
        for word in words
    }


@cache
def phrases() -> Phrases:
    """By first stem: the stems that must follow it and their meaning, the longest phrase first."""
    meanings: dict[tuple[str, ...], Meaning] = {}
    for lists in words_of_every_language(__package__):
        for spellings, meaning in _entries(lists):
            for spelling in spellings:
                stems = tuple(map(stem, spelling.split()))
                known = meanings.setdefault(stems, meaning)
                word = meaning.word if known.role is WordRole.FILLER and not known.facets else known.word
                meanings[stems] = Meaning(known.role, word, tuple(dict.fromkeys(known.facets + meaning.facets)))
    table: Phrases = defaultdict(list)
    for (first, *rest), meaning in sorted(meanings.items(), key=lambda entry: -len(entry[0])):
        table[first].append((rest, meaning))
    return dict(table)


def _entries(lists: dict[str, Any]) -> Iterator[tuple[Sequence[str], Meaning]]:
    for role in (WordRole.STOP, WordRole.WITH, WordRole.FOR, WordRole.WITHOUT, WordRole.FILLER):
        for spelling in lists[role.name.lower()]:
            yield [spelling], Meaning(role, spelling)
    for section, role in (
        ("forms", WordRole.FORM),
        ("accessories", WordRole.ACCESSORY),
        ("variants", WordRole.VARIANT),
    ):
        for word, spellings in lists[section].items():
            yield spellings, Meaning(role, word)
    for facet, values in (lists["facets"] | lists["kinds"]).items():
        for word, spellings in values.items():
            yield spellings, Meaning(WordRole.WORD, word, (facet,))
    for word, spellings in lists["synonyms"].items():
        yield spellings, Meaning(WordRole.WORD, stem(word))
