"""Templates, with what each of them may call."""

from functools import cache
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined, select_autoescape

from pricedawn.report import buying, overview, sentences
from pricedawn.report.links import web_link
from pricedawn.report.wording import Wording


def render(template: str, words: Wording, **values: object) -> str:
    """A template is in `templates/`. Whatever an .html one prints is escaped."""
    return _environment(words).get_template(template).render(values)


@cache
def source_of(name: str) -> str:
    return files(__package__).joinpath(f"templates/{name}").read_text(encoding="utf-8")


def clip(text: object, most: int = 110) -> str:
    """On one line, and no longer than a reader wants."""
    line = " ".join(str(text or "").replace("\0", "").split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


@cache
def _environment(words: Wording) -> Environment:
    environment = Environment(
        loader=FunctionLoader(source_of),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(words=words, buying=buying, overview=overview, sentences=sentences)
    environment.filters.update(clip=clip, web_link=web_link, money=words.money, number=words.number)
    return environment
