"""Which products people mean by their searches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Generic, TypeVar

from pricedawn.demand.vocabulary import phrases, words_of
from pricedawn.model.demand import ItemDemand, Keyword
from pricedawn.text.cases import case_in
from pricedawn.text.units import take_sizes

Key = TypeVar("Key", bound=Hashable)

_GENERIC_FROM = 3  # makers: words that so many put in their titles name a kind of product
_MOST_VARIANTS = 20  # of one product, where no brand says that they are one maker's
_KINDS = ("product", "audience", "colour")


@dataclass(frozen=True)
class Coverage(Generic[Key]):
    items: dict[Key, ItemDemand]  # only those that a keyword lifts, the best first
    generic: tuple[Keyword, ...]  # they fit some items, but single out none
    uncovered: tuple[Keyword, ...]  # no item fits them


@dataclass(frozen=True, slots=True)
class _Words:
    specific: tuple[str, ...]
    generic: frozenset[tuple[str, str]]  # each as its kind and its group of synonyms
    accessory: bool


@dataclass(frozen=True, slots=True)
class _Item:
    words: _Words
    brand: tuple[str, ...]


def cover(
    keywords: Iterable[Keyword],
    titles: Mapping[Key, tuple[str | None, str | None]],
    same_as: Mapping[Key, Key] | None = None,
) -> Coverage[Key]:
    """`titles` gives the title and the brand of each item. Those that `same_as` leads to one key are one product."""
    same_as = same_as or {}
    items = {
        key: _Item(_split(f"{brand or ''} {title or ''}"), _split(brand or "").specific)
        for key, (title, brand) in titles.items()
    }
    index: dict[object, set[Key]] = defaultdict(set)
    for key, item in items.items():
        for word in (*item.words.specific, *item.words.generic):
            index[word].add(key)
    lifts: dict[Key, list[Keyword]] = defaultdict(list)
    generic, uncovered = [], []
    for keyword in keywords:
        wanted = _split(keyword.text)
        needed = wanted.specific or [word for word in wanted.generic if word[0] == "product"]
        found = set.intersection(*(index.get(word, set()) for word in needed)) if needed else set()
        fitting = {key: items[key] for key in found if _agrees(wanted, items[key].words)}
        if needed and not fitting:
            uncovered.append(keyword)
        elif _is_generic(wanted, list(fitting.values())):
            generic.append(keyword)
        else:
            # Those who search for a brand want one of its products, so these share the score.
            only_brand = any(set(wanted.specific) <= set(item.brand) for item in fitting.values())
            products = len({same_as.get(key, key) for key in fitting})
            lift = replace(keyword, score=keyword.score / products) if only_brand else keyword
            for key in fitting:
                lifts[key].append(lift)
    return Coverage(_ranked({key: lifts[key] for key in titles if key in lifts}), tuple(generic), tuple(uncovered))


@cache
def _generic_words() -> dict[str, tuple[str, str]]:
    return {word: (kind, group) for kind in _KINDS for group, words in phrases(kind).items() for word in words}


def _split(text: str) -> _Words:
    lists, generic = phrases("keywords"), _generic_words()
    words = [word for word in words_of(text) if word not in lists["filler"]]
    return _Words(
        specific=tuple(word for word in words if word not in generic),
        generic=frozenset(generic[word] for word in words if word in generic),
        accessory=not lists["accessory"].isdisjoint(words) and _is_an_accessory(text),
    )


def _is_an_accessory(text: str) -> bool:
    """Not a "case of 12", a "protector solar", or what comes "with charging case"."""
    lists, words = phrases("keywords"), words_of(case.unit_title if (case := case_in(text)) else text)
    return any(
        word in lists["accessory"]
        and " ".join(words[at : at + 2]) not in lists["no_accessory"]
        and lists["included"].isdisjoint(words[max(at - 2, 0) : at])
        for at, word in enumerate(words)
    )


def _agrees(wanted: _Words, item: _Words) -> bool:
    """A title may leave out "perfume" or "mujer", but not say "crema" or "hombre" instead."""
    if item.accessory and not wanted.accessory:
        return False
    named_kinds = {kind for kind, _ in item.generic}
    return all(word in item.generic or word[0] not in named_kinds for word in wanted.generic)


def _is_generic(wanted: _Words, fitting: list[_Item]) -> bool:
    only_a_size = not take_sizes(" ".join(wanted.specific))[1].strip()
    if only_a_size or sum(not item.brand for item in fitting) > _MOST_VARIANTS:
        return True
    return len({_maker(item, wanted) for item in fitting}) >= _GENERIC_FROM


def _maker(item: _Item, wanted: _Words) -> str | None:
    """The brand. Without one, a word before the keyword's, since what follows a name is its size or its version."""
    if item.brand:
        return item.brand[0]
    first = item.words.specific[0]
    if first not in wanted.specific:
        return first
    # Titles that start with a lone common noun go on with the maker.
    rest = (word for word in item.words.specific if word not in wanted.specific and len(word) > 3 and word.isalpha())
    return next(rest, None) if len(wanted.specific) == 1 else None


def _ranked(lifts: dict[Key, list[Keyword]]) -> dict[Key, ItemDemand]:
    scores = {key: round(sum(keyword.score for keyword in keywords), 6) for key, keywords in lifts.items()}
    places: dict[float, int] = {}
    ranked = {}
    for place, key in enumerate(sorted(scores, key=lambda key: -scores[key]), start=1):
        reasons = tuple(sorted(lifts[key], key=lambda keyword: -keyword.score))
        ranked[key] = ItemDemand(scores[key], places.setdefault(scores[key], place), reasons)
    return ranked
