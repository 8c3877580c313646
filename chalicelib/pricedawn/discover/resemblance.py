"""How much a title or an address looks like something that we sell. It orders requests, and decides no match."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from pricedawn.model.page import SitemapEntry

_WORD = re.compile(r"[^\W\d_]+|\d+")
_EXTENSION = re.compile(r"\.[a-z]{3,4}$")
_MAX_WORDS = 40
_MAX_HOLDERS = 50  # a word in more of our products than this points to none of them
_MAX_CANDIDATES = 5
_CROWDING = 0.25


class Resemblance:
    """Shared words, the rare ones counting most, with the closest of our products."""

    def __init__(self, names: Iterable[str]) -> None:
        self._products = list(dict.fromkeys(filter(None, map(_words, names))))
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._products):
            for word in words:
                self._holders[word].append(number)
        count = len(self._products)
        self._weights = {word: math.log(1 + count / len(held)) for word, held in self._holders.items()}
        self._strange = math.log(1 + count) / 2  # a word that we never use
        self._sizes = [sum(map(self._weights.__getitem__, words)) for words in self._products]

    def __bool__(self) -> bool:
        return bool(self._products)

    def of_title(self, title: str) -> float:
        """From 0, for no telling word in common, to 1 for the same words."""
        return self._closest(title)[0]

    def order(self, entries: Sequence[SitemapEntry]) -> list[int]:
        """Their places, the most promising first. Each product's best comes well before any product's tenth best."""
        if not self:
            return list(range(len(entries)))
        found = [max(self._closest(_slug(entry.url)), self._closest(entry.title or "")) for entry in entries]
        ahead: Counter[int] = Counter()
        promise = [0.0] * len(entries)
        for place in sorted(range(len(entries)), key=lambda place: -found[place][0]):
            score, product = found[place]
            promise[place] = score / (1 + _CROWDING * ahead[product])
            ahead[product] += 1
        return sorted(range(len(entries)), key=lambda place: -promise[place])

    def _closest(self, title: str) -> tuple[float, int]:
        words = _words(title)
        votes: dict[int, float] = defaultdict(float)
        for word in sorted(words):
            if len(holders := self._holders.get(word, ())) <= _MAX_HOLDERS:
                for number in holders:
                    votes[number] += self._weights[word]
        size = sum(self._weights.get(word, self._strange) for word in words)
        closest = sorted(votes, key=votes.__getitem__, reverse=True)[:_MAX_CANDIDATES]
        scores = ((round(self._shared(words, n) / math.sqrt(size * self._sizes[n]), 6), n) for n in closest)
        return max(scores, default=(0, -1))

    def _shared(self, words: frozenset[str], number: int) -> float:
        return sum(map(self._weights.__getitem__, words & self._products[number]))


def _slug(url: str) -> str:
    steps = _EXTENSION.sub("", unquote(urlsplit(url).path)).split("/")
    return max(reversed(steps), key=lambda step: len(_WORD.findall(step)))


def _words(text: str) -> frozenset[str]:
    text = text.casefold()
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return frozenset(_WORD.findall(text)[:_MAX_WORDS])
