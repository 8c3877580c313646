"""The one loader of word files: a folder with a TOML file for each language, such as `words/es.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args

Language = Literal["en", "es"]
"""Those in which we write to business users. Shops' pages are read in many more."""
LANGUAGES: tuple[str, ...] = get_args(Language)


@cache
def words_in(package: str, language: str, folder: str = "words") -> dict[str, Any]:
    """Load one language's file from a folder of a package."""
    return tomllib.loads(files(package).joinpath(f"{folder}/{language}.toml").read_text(encoding="utf-8"))


def words_of_every_language(package: str, folder: str = "words") -> list[dict[str, Any]]:
    """Load every file of the folder, in the order of their names."""
    names = sorted(file.name for file in files(package).joinpath(folder).iterdir() if file.name.endswith(".toml"))
    return [words_in(package, name.removesuffix(".toml"), folder) for name in names]


@cache
def texts_in(package: str, language: str) -> dict[str, Any]:
    """Load the texts that a package shows, by "section.key". Each is a string, or a pair for one and for many."""
    sections = words_in(package, language)
    return {f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()}
