"""Names and SKUs, as people retype them."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=20_000)
def name_key(name: str | None) -> str:
    """Give one key for spellings that differ in case, accents, spaces or punctuation. Such keys are stored."""
    folded = unicodedata.normalize("NFKD", name or "").casefold()
    return "".join(filter(str.isalnum, folded)) or folded.strip()


def search_for(typed: str) -> Callable[[str], bool]:
    """Give a test of whether a text, as `name_key` writes it, has every word that was typed."""
    words = [name_key(word) for word in typed.split()]
    return lambda text: all(word in text for word in words)


_MAX_TAGS = 250  # as many as Shopify allows


def sku_key(sku: str) -> str:
    """Give one key for the forms of a SKU: a spreadsheet turns 007 into 7 or 7.0, and a phone adds capitals."""
    return sku.removeprefix("'").removesuffix(".0").lstrip("0").casefold()


def tags_in(text: str | None) -> tuple[str, ...]:
    """Split a list of tags, as shops write it: "dairy, top". Each comes once."""
    if not text:
        return ()
    tags = (tag.strip() for tag in re.split(r"[,;|]", text))
    return tuple(dict.fromkeys(filter(None, tags)))[:_MAX_TAGS]
