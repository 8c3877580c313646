"""Templates and their words, and the headers that every answer carries."""

import base64
import copy
import hashlib
import tomllib
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined
from markupsafe import Markup

from pricedawn.report.links import web_link
from pricedawn.report.rendering import clip
from pricedawn.report.wording import Wording, wording_for
from pricedawn.settings.root import Settings
from pricedawn.web.titles import words_against

HTML = "text/html; charset=utf-8"
NOTHING_ELSE = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
PRIVATE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": NOTHING_ELSE,
    "Referrer-Policy": "no-referrer",  # the address holds the token, and the pages lead to rivals
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}


def page_words(settings: Settings, language: str | None = None) -> Wording:
    """The report's words, with the pages' own."""
    shop = settings.shop
    locale = settings.report.locale if language in (None, shop.language) else None
    return _with_page_texts(wording_for(language or shop.language, shop.currency, shop.timezone, locale))


def render(template: str, words: Wording, **values: object) -> str:
    return _environment().get_template(template).render(values, words=words)


@cache
def page_headers() -> dict[str, str]:
    """No script runs on these pages. The reader's browser loads the photos, from wherever the shops keep them."""
    style = base64.b64encode(hashlib.sha256(_source("style.css").encode()).digest()).decode()
    policy = f"{NOTHING_ELSE}; style-src 'sha256-{style}'; img-src data: https: http:; form-action 'self'"
    return {**PRIVATE, "Content-Type": HTML, "Content-Security-Policy": policy}


@cache
def page_texts(language: str) -> dict[str, str | list[str]]:
    sections = tomllib.loads(files(__package__).joinpath(f"words/{language}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()}


@cache
def _with_page_texts(words: Wording) -> Wording:
    both = copy.copy(words)
    both.texts = words.texts | page_texts(words.language)
    return both


def _source(name: str) -> str:
    return files(__package__).joinpath(f"templates/{name}").read_text(encoding="utf-8")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_source), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.globals.update(style=Markup(_source("style.css")), words_against=words_against)
    environment.filters.update(clip=clip, web_link=web_link)
    return environment
