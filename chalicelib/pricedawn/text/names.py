"""Names of brands, categories and sellers, as people retype them."""

import unicodedata
from functools import lru_cache


@lru_cache(maxsize=20_000)
def name_key(name: str | None) -> str:
    """The same for spellings that differ in case, accents, spaces or punctuation."""
    folded = unicodedata.normalize("NFKD", name or "").casefold()
    return "".join(filter(str.isalnum, folded)) or folded.strip()
