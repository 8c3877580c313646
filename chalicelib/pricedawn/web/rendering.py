"""The pages' templates and their words."""

import copy
from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.language.word_files import LANGUAGES, texts_in
from pricedawn.report.rendering import template_environment, template_source
from pricedawn.report.wording import Wording, wording_for
from pricedawn.settings.root import Settings
from pricedawn.web.titles import title_pieces


def page_words(settings: Settings, language: str | None = None) -> Wording:
    """Give the report's words together with the pages' own, in the shop's language unless another is named."""
    shop = settings.shop
    if language is None or language == shop.language:
        return _with_page_texts(shop_wording(settings))
    return _with_page_texts(wording_for(language, shop.currency, shop.timezone))


def render(template: str, words: Wording, **values: object) -> str:
    return _environment().get_template(template).render(values, words=words)


def style_sheet() -> str:
    return template_source(__package__, "style.css")


def review_script() -> str:
    return template_source(__package__, "review.js")


def todo_script() -> str:
    return template_source(__package__, "todo.js")


@cache
def _with_page_texts(words: Wording) -> Wording:
    both = copy.copy(words)
    both.texts = words.texts | texts_in(__package__, words.language)
    return both


@cache
def _environment() -> Environment:
    language_names = {language: texts_in(__package__, language)["language.name"] for language in LANGUAGES}
    environment = template_environment(__package__)
    environment.globals.update(style=Markup(style_sheet()), title_pieces=title_pieces, language_names=language_names)
    environment.globals.update(review_script=Markup(review_script()), todo_script=Markup(todo_script()))
    return environment
