"""Tell which of a site's sitemaps only list the same pages again in another language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pricedawn.discover.countries import LANGUAGES, bare_codes_are_countries, mark_of_sitemap

# A language's code stands alone, as in "/fr/" or "1_fr_0_sitemap.xml". It may be followed by a country's.
_CODE = re.compile(r"(?<![a-z])[a-z]{2}(?![a-z])")
_BLANK = "*"
_NUMBER = re.compile(r"\d+")


def language_in(url: str) -> str | None:
    """Give the first language that an address names after its host."""
    return _language_and_shape(url)[0]


def translations(sitemaps: Iterable[str], preferred: Sequence[str | None]) -> set[str]:
    """Give the sitemaps to skip: of those whose addresses differ only by a language, all but one language's.

    In `preferred`, None stands for the shop's own language, whose sitemaps are in no language's folder.
    """
    sitemaps = list(sitemaps)
    if bare_codes_are_countries(map(mark_of_sitemap, sitemaps)):
        return set()
    by_shape: defaultdict[str, defaultdict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for url in sitemaps:
        language, shape = _language_and_shape(url)
        by_shape[shape][language].append(url)
    skipped = set()
    for by_language in by_shape.values():
        kept = next(language for language in (*preferred, *by_language) if language in by_language)
        skipped |= {url for language, urls in by_language.items() if language != kept for url in urls}
    return skipped


def _language_and_shape(url: str) -> tuple[str | None, str]:
    """Give an address's language, and what it shares with its translations. Numbers differ: they may be split anew."""
    host, _, path = url.lower().partition("://")[2].partition("/")
    path = _NUMBER.sub("0", f"/{path}")
    for code in _CODE.finditer(path):
        is_a_parameters_name = path.startswith("=", code.end())
        if code[0] in LANGUAGES and not is_a_parameters_name:
            shape = path[: code.start()] + _BLANK + path[code.end() :]
            return code[0], host + shape.replace(f"/{_BLANK}/", "/")
    return None, host + path
