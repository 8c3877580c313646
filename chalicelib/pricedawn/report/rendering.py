"""Templates, with what each of them may call."""

import base64
import hashlib
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, select_autoescape

from pricedawn.model.gtin import as_printed
from pricedawn.report import buying, deals, overview, sentences
from pricedawn.report.clipping import clip
from pricedawn.report.links import web_link
from pricedawn.report.wording import Wording


def render(template: str, words: Wording, **values: object) -> str:
    """Fill in one of the report's templates."""
    return _environment(words).get_template(template).render(values)


def template_environment(package: str) -> Environment:
    """Set Jinja up for a package's `templates/`. Whatever an .html template prints is escaped."""
    environment = Environment(
        loader=FunctionLoader(partial(template_source, package)),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(as_printed=as_printed, clip=clip, web_link=web_link)
    return environment


@cache
def template_source(package: str, name: str) -> str:
    return files(package).joinpath(f"templates/{name}").read_text(encoding="utf-8")


def policy_hash(source: str) -> str:
    """Give the hash by which a Content-Security-Policy allows this inline script or style."""
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


@cache
def _environment(words: Wording) -> Environment:
    environment = template_environment(__package__)
    environment.globals.update(words=words, buying=buying, deals=deals, overview=overview, sentences=sentences)
    environment.filters.update(money=words.money, number=words.number)
    return environment
