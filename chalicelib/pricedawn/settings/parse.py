"""Settings out of a file's bytes, with errors that name the key."""

import re
import tomllib
from collections.abc import Callable
from difflib import get_close_matches
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pricedawn.language.errors import UserError
from pricedawn.settings.pricing import PricingSettings
from pricedawn.settings.root import Settings
from pricedawn.settings.thousands import doubtful_amounts
from pricedawn.text.decoding import decode_user_file

SETTINGS_FILE = "pricedawn.toml"
_Sections = dict[str, object]


def parse_settings(content: bytes, place: str = SETTINGS_FILE) -> Settings:
    return _parse(content, place, sections_of=dict)


def parse_pricing(content: bytes, place: str, settings: Settings) -> PricingSettings:
    """Read only the [pricing] of a file, and check it as if it stood in these settings."""

    def with_its_pricing(sections: _Sections) -> _Sections:
        if "pricing" not in sections:
            raise UserError(f"{place}: there is no [pricing]. Write the rules under it, as in {SETTINGS_FILE}.")
        return dict(settings) | {"pricing": sections["pricing"]}

    return _parse(content, place, sections_of=with_its_pricing).pricing


def _parse(content: bytes, place: str, *, sections_of: Callable[[_Sections], _Sections]) -> Settings:
    text = _as_typed(decode_user_file(content))
    try:
        settings = Settings.model_validate(sections_of(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{place}: {error}.{_quote_line(text, str(error))}") from None
    except ValidationError as error:
        raise UserError("\n".join(f"{place}: {_explain(detail)}" for detail in error.errors())) from None
    doubts = [f"{place}: {doubt}" for doubt in doubtful_amounts(text, settings.shop.currency)]
    if doubts:
        raise UserError("\n".join(doubts))
    return settings


def _as_typed(text: str) -> str:
    """Undo what editors and pasting do to a file, and TOML refuses: other line ends and no-break spaces."""
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")


def _quote_line(text: str, message: str) -> str:
    """Quote the line that TOML could not read, with a hint if the mistake is a common one."""
    found = re.search(r"at line (\d+)", message)
    if not found:
        return ""
    line = text.split("\n")[int(found[1]) - 1].strip()
    if re.search("[“”‘’]", line):
        return f'\n  {line}\nUse straight quotes: "like these".'
    if "\\" in line:
        return f"\n  {line}\nWrite a path with / or put it in 'single quotes'."
    if re.search(r"=\s*\d+,\d", line):
        return f"\n  {line}\nWrite a number with a decimal point and no thousands separator."
    return f"\n  {line}"


def _explain(detail: ErrorDetails) -> str:
    """Say which key is wrong, and why."""
    path = [str(step) for step in detail["loc"] if step != "[key]"]
    if detail["type"] == "extra_forbidden" and _is_dotted_name(path, detail["input"]):
        cause = f'a name with a dot needs quotes: "{".".join(path[1:])}"'
    elif detail["type"] == "model_type" and path[0] == "watch":
        cause = "each watchlist needs a name. Write its keys under a line such as [watch.top]"
    elif detail["type"] == "string_too_short":
        cause = "empty. Fill it in"
    elif detail["type"] == "extra_forbidden":
        cause = f"unknown key. {_suggest(path)}"
    elif detail["type"] == "missing":
        cause = "missing. Add it"
    elif detail["type"] == "value_error":
        cause = detail["msg"].removeprefix("Value error, ")
    elif detail["type"] in ("model_type", "dict_type"):
        cause = f"should be a table of keys, not {detail['input']!r}"
    else:
        cause = f"{detail['msg'].removeprefix('Input ')}, not {detail['input']!r}"
    if not cause.endswith("?"):
        cause += "."
    if not path:
        return cause
    return f"{'.'.join(path)}: {cause}"


def _is_dotted_name(path: list[str], value: object) -> bool:
    """Recognise `lila.cl = "https://..."`, which TOML reads as a site "lila" with a key "cl"."""
    is_address = isinstance(value, str) and value.startswith(("http://", "https://"))
    return path[0] == "sites" and len(path) == 3 and is_address and not _nearest_key(path)


def _suggest(path: list[str]) -> str:
    """Say what an unknown key may have been meant to be."""
    nearest = _nearest_key(path)
    if nearest:
        return f'Did you mean "{nearest}"?'
    sections = {name: _section_in(field.annotation) for name, field in Settings.model_fields.items()}
    homes = [f"[{name}]" for name, section in sections.items() if section and path[-1] in section.model_fields]
    if homes:
        return f"Does it belong under {' or '.join(sorted(homes))}?"
    return f"The keys here are {', '.join(_keys_beside(path))}"


def _nearest_key(path: list[str]) -> str | None:
    return next(iter(get_close_matches(path[-1].lower(), _keys_beside(path), n=1)), None)


def _keys_beside(path: list[str]) -> list[str]:
    """List the keys of the section that holds the path's last step."""
    section: type[BaseModel] = Settings
    for step in path[:-1]:
        if step in section.model_fields:  # other steps are a site's name or a place in a list
            section = _section_in(section.model_fields[step].annotation) or section
    return [field.alias or name for name, field in section.model_fields.items()]


def _section_in(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
