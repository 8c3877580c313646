"""Causes in the reader's language. They are made and stored in English, often out of several phrases."""

import re
import tomllib
from functools import cache
from importlib.resources import files

_BLANK = "{}"


@cache
def phrases_in(language: str) -> dict[str, str]:
    file = files(__package__).joinpath(f"words/causes.{language}.toml")
    return tomllib.loads(file.read_text(encoding="utf-8")) if file.is_file() else {}


def translate(cause: str, language: str) -> str:
    """What no phrase covers stays as it is."""
    if not (phrases := phrases_in(language)):
        return cause
    any_phrase, patterns = _patterns(language)

    def in_language(found: re.Match[str]) -> str:
        if _BLANK not in found[0] and found[0] in phrases:
            return phrases[found[0]]
        phrase, blanks = next((key, fit) for key, pattern in patterns.items() if (fit := pattern.fullmatch(found[0])))
        return phrases[phrase].format(*blanks.groups())

    return any_phrase.sub(in_language, cause)


@cache
def _patterns(language: str) -> tuple[re.Pattern[str], dict[str, re.Pattern[str]]]:
    """The longest phrase first, since one may begin as another does."""
    patterns = {
        phrase: re.compile("(.{0,200}?)".join(map(re.escape, phrase.split(_BLANK))), re.DOTALL)
        for phrase in sorted(phrases_in(language), key=len, reverse=True)
    }
    return re.compile("|".join(pattern.pattern for pattern in patterns.values()), re.DOTALL), patterns
