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
_MAX_PRODUCTS_A_WORD = 50  # a word in more of our products than this points to none of them
_MAX_CANDIDATES = 5
_REPEAT_PENALTY = 0.25  # for each better entry that resembles the same product
_NO_PRODUCT = -1


class Resemblance:
    """Scores a text by the words that it shares with the closest of our products. Rare words count most."""

    def __init__(self, names: Iterable[str]) -> None:
        word_sets = [words for words in map(_words, names) if words]
        self._products = list(dict.fromkeys(word_sets))  # a product's number is its place here
        self._products_by_word: dict[str, list[int]] = defaultdict(list)
        for number, words in enumerate(self._products):
            for word in words:
                self._products_by_word[word].append(number)
        count = len(self._products)
        self._weights = {word: math.log(1 + count / len(found)) for word, found in self._products_by_word.items()}
        self._unknown_word_weight = math.log(1 + count) / 2
        self._product_weights = [self._weight_of(words) for words in self._products]

    def __bool__(self) -> bool:
        return bool(self._products)

    def of_title(self, title: str) -> float:
        """Score a title from 0, for no telling word in common, to 1 for the same words."""
        score, _ = self._closest_product(title)
        return score

    def order(self, entries: Sequence[SitemapEntry]) -> list[int]:
        """Return the entries' positions, the most promising first.

        Each product's best entry comes well before any product's tenth best.
        """
        positions = range(len(entries))
        if not self:
            return list(positions)
        scores = []
        products = []
        for entry in entries:
            score, product = max(self._closest_product(_slug(entry.url)), self._closest_product(entry.title or ""))
            scores.append(score)
            products.append(product)
        better_entries: Counter[int] = Counter()  # by product
        for position in sorted(positions, key=lambda position: -scores[position]):
            product = products[position]
            scores[position] /= 1 + _REPEAT_PENALTY * better_entries[product]
            better_entries[product] += 1
        return sorted(positions, key=lambda position: -scores[position])

    def _closest_product(self, title: str) -> tuple[float, int]:
        """Return the best score of a title, and the number of the product that gives it."""
        words = _words(title)
        title_weight = self._weight_of(words)
        scored = []
        for number in self._candidates(words):
            shared_weight = self._weight_of(words & self._products[number])
            score = shared_weight / math.sqrt(title_weight * self._product_weights[number])
            scored.append((round(score, 6), number))
        return max(scored, default=(0, _NO_PRODUCT))

    def _candidates(self, words: frozenset[str]) -> list[int]:
        """Return the few products that share the most telling words."""
        votes: dict[int, float] = defaultdict(float)
        for word in sorted(words):
            numbers = self._products_by_word.get(word, ())
            if len(numbers) <= _MAX_PRODUCTS_A_WORD:
                for number in numbers:
                    votes[number] += self._weights[word]
        return sorted(votes, key=votes.__getitem__, reverse=True)[:_MAX_CANDIDATES]

    def _weight_of(self, words: frozenset[str]) -> float:
        total = 0.0
        for word in words:
            total += self._weights.get(word, self._unknown_word_weight)
        return total


def _slug(url: str) -> str:
    """Return the step of the address that has the most words, or the last of those."""
    path = unquote(urlsplit(url).path)
    steps = _EXTENSION.sub("", path).split("/")
    return max(reversed(steps), key=lambda step: len(_WORD.findall(step)))


def _words(text: str) -> frozenset[str]:
    """Return a text's words and numbers, in lower case and without accents."""
    text = text.casefold()
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return frozenset(_WORD.findall(text)[:_MAX_WORDS])
