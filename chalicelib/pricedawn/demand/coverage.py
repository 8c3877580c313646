"""Which products people mean by their searches.

A word is generic if the word files list it as a kind of product, an audience or a colour. Any other is specific.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from pricedawn.demand.vocabulary import phrases, words_of
from pricedawn.model.demand import ItemDemand, Keyword
from pricedawn.text.cases import case_in
from pricedawn.text.units import take_sizes

Key = TypeVar("Key", bound=Hashable)

_MAKERS_OF_A_COMMON_WORD = 3  # a word that so many makers put in their titles names a kind of product
_MAX_VARIANTS = 20  # of one product, where no brand says that they are one maker's
_GENERIC_KINDS = ("product", "audience", "colour")


@dataclass(frozen=True)
class Coverage(Generic[Key]):
    items: dict[Key, ItemDemand]  # only those that a keyword lifts, the best first
    generic: tuple[Keyword, ...]  # they fit some items, but single out none
    uncovered: tuple[Keyword, ...]  # no item fits them


class _GenericWord(NamedTuple):
    kind: str  # such as "audience"
    meaning: str  # the name of its group of synonyms, such as "women"


@dataclass(frozen=True, slots=True)
class _SortedWords:
    """The words of a search or of a title."""

    specific: tuple[str, ...]
    generic: frozenset[_GenericWord]
    is_accessory: bool


@dataclass(frozen=True, slots=True)
class _ItemWords:
    words: _SortedWords  # of its brand and title together
    brand: tuple[str, ...]


def cover(
    keywords: Iterable[Keyword],
    titles: Mapping[Key, tuple[str | None, str | None]],
    same_as: Mapping[Key, Key] | None = None,
) -> Coverage[Key]:
    """Give each keyword's score to the items that it singles out.

    `titles` has the title and the brand of each item. Items that `same_as` leads to one key are one product.
    """
    same_as = same_as or {}
    items = {key: _item_words(title, brand) for key, (title, brand) in titles.items()}
    keys_by_word: dict[str | _GenericWord, set[Key]] = defaultdict(set)
    for key, item in items.items():
        for word in _all_words(item.words):
            keys_by_word[word].add(key)

    lifts: dict[Key, list[Keyword]] = defaultdict(list)
    generic = []
    uncovered = []
    for keyword in keywords:
        search = _sort_words(keyword.text)
        required = search.specific or [word for word in search.generic if word.kind == "product"]
        if not required:
            generic.append(keyword)
            continue
        candidates = set.intersection(*(keys_by_word.get(word, set()) for word in required))
        fitting = {key: items[key] for key in candidates if _fits(search, items[key].words)}
        if not fitting:
            uncovered.append(keyword)
        elif _singles_out_nothing(search, list(fitting.values())):
            generic.append(keyword)
        else:
            lift = keyword
            # Those who search for a brand want one of its products, so these share the score.
            if any(set(search.specific) <= set(item.brand) for item in fitting.values()):
                products = {same_as.get(key, key) for key in fitting}
                lift = replace(keyword, score=keyword.score / len(products))
            for key in fitting:
                lifts[key].append(lift)
    lifts_in_given_order = {key: lifts[key] for key in titles if key in lifts}
    return Coverage(items=_ranked(lifts_in_given_order), generic=tuple(generic), uncovered=tuple(uncovered))


def _item_words(title: str | None, brand: str | None) -> _ItemWords:
    return _ItemWords(words=_sort_words(f"{brand or ''} {title or ''}"), brand=_sort_words(brand or "").specific)


def _all_words(words: _SortedWords) -> list[str | _GenericWord]:
    return [*words.specific, *words.generic]


@cache
def _generic_words() -> dict[str, _GenericWord]:
    generic: dict[str, _GenericWord] = {}
    for kind in _GENERIC_KINDS:
        for meaning, synonyms in phrases(kind).items():
            generic |= dict.fromkeys(synonyms, _GenericWord(kind, meaning))
    return generic


def _sort_words(text: str) -> _SortedWords:
    """Sort a text's words into specific and generic ones, and drop those that say nothing."""
    lists = phrases("keywords")
    generic = _generic_words()
    words = [word for word in words_of(text) if word not in lists["filler"]]
    return _SortedWords(
        specific=tuple(word for word in words if word not in generic),
        generic=frozenset(generic[word] for word in words if word in generic),
        is_accessory=not lists["accessory"].isdisjoint(words) and _is_an_accessory(text),
    )


def _is_an_accessory(text: str) -> bool:
    """Whether the text names an accessory. A "case of 12", a "protector solar" and "with charging case" don't."""
    lists = phrases("keywords")
    case = case_in(text)
    words = words_of(case.unit_title if case else text)
    for place, word in enumerate(words):
        means_something_else = " ".join(words[place : place + 2]) in lists["no_accessory"]
        comes_included = not lists["included"].isdisjoint(words[max(place - 2, 0) : place])
        if word in lists["accessory"] and not means_something_else and not comes_included:
            return True
    return False


def _fits(search: _SortedWords, title: _SortedWords) -> bool:
    """Whether nothing in the title contradicts the search. It may leave out "mujer", but not say "hombre" instead."""
    if title.is_accessory and not search.is_accessory:
        return False
    kinds_in_title = {word.kind for word in title.generic}
    return all(word in title.generic or word.kind not in kinds_in_title for word in search.generic)


def _singles_out_nothing(search: _SortedWords, fitting: list[_ItemWords]) -> bool:
    """Whether the search's specific words are only a size, or fit too many products or makers to be a name."""
    _, beside_sizes = take_sizes(" ".join(search.specific))
    if not beside_sizes.strip():
        return True
    if sum(not item.brand for item in fitting) > _MAX_VARIANTS:
        return True
    return len({_maker(item, search) for item in fitting}) >= _MAKERS_OF_A_COMMON_WORD


def _maker(item: _ItemWords, search: _SortedWords) -> str | None:
    """Give the item's brand, or else guess its maker from the words that the search does not have."""
    if item.brand:
        return item.brand[0]
    first_word = item.words.specific[0]
    if first_word not in search.specific:
        return first_word
    if len(search.specific) > 1:  # that is a name, and what follows a name is its size or its version
        return None
    # A title that starts with a lone common noun goes on with the maker.
    for word in item.words.specific:
        if word not in search.specific and len(word) > 3 and word.isalpha():
            return word
    return None


def _ranked(lifts: dict[Key, list[Keyword]]) -> dict[Key, ItemDemand]:
    """Order the items by the sum of their keywords' scores. Equal scores share a rank."""
    scores = {key: round(sum(keyword.score for keyword in keywords), 6) for key, keywords in lifts.items()}
    rank_of_score: dict[float, int] = {}
    ranked = {}
    for place, key in enumerate(sorted(scores, key=lambda key: -scores[key]), start=1):
        rank = rank_of_score.setdefault(scores[key], place)
        best_first = tuple(sorted(lifts[key], key=lambda keyword: -keyword.score))
        ranked[key] = ItemDemand(score=scores[key], rank=rank, keywords=best_first)
    return ranked
