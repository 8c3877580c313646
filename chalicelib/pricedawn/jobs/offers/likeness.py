"""Compare two listings, field by field or by their titles."""

from pricedawn.model.offer import Listing


def agree(one: Listing, other: Listing, field: str) -> bool:
    """Whether both have the same value in this field. Case and spacing don't count."""
    value = getattr(one, field)
    other_value = getattr(other, field)
    if not value:
        return False
    if isinstance(value, str):
        return folded(value) == folded(other_value)
    return bool(value == other_value)


def differ(one: Listing, other: Listing, *fields: str) -> bool:
    """Whether they contradict each other in any of these fields. A missing value contradicts nothing."""
    return any(getattr(one, field) and getattr(other, field) and not agree(one, other, field) for field in fields)


def have_similar_titles(one: Listing, other: Listing) -> bool:
    """Whether the titles share most of their words, and have no numbers that contradict."""
    words = set(folded(one.title).split())
    other_words = set(folded(other.title).split())
    if _has_a_digit(words - other_words) and _has_a_digit(other_words - words):
        return False
    return len(words & other_words) * 2 >= min(len(words), len(other_words))


def folded(text: str | None) -> str:
    """Give the text in lower case, with single spaces."""
    return " ".join((text or "").casefold().split())


def _has_a_digit(words: set[str]) -> bool:
    return any(character.isdigit() for character in "".join(words))
