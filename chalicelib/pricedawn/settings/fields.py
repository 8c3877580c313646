"""The kinds of value that settings share."""

from datetime import time
from decimal import Decimal
from typing import Annotated
from zoneinfo import available_timezones

from babel.core import get_global
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from pricedawn.model.money import currencies
from pricedawn.text.urls import clean_url

NO_COUNTRY = ("001", "ZZ")  # Unicode's codes for the whole world, and for an unknown place


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)


def known_currency(code: str) -> str:
    if code.upper() not in currencies():
        raise ValueError(f'"{code}" is no currency code. Use three letters, such as "CLP" or "EUR"')
    return code.upper()


def _country_code(code: str) -> str:
    if code.upper() not in get_global("territory_zones") or code.upper() in NO_COUNTRY:
        raise ValueError(f'"{code}" is no country code. Use two letters, such as "CL", "ES" or "GB"')
    return code.upper()


def _web_address(text: str) -> str:
    url = clean_url(text)
    if not url:
        raise ValueError('write a whole web address with no password in it, such as "https://shop.example"')
    return url


def _time_zone(name: str) -> str:
    if name == "UTC":  # the default, which is not worth reading the zone folder for
        return name
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        raise ValueError(f'"{name}" is no time zone. Use a name such as "America/Santiago"')
    return zones[name.lower()]


def _time_of_day(value: object) -> time:
    try:
        hour, minute, *_ = str(value).split(":")
        return time(int(hour), int(minute))
    except ValueError:
        raise ValueError('write a time on the 24-hour clock, such as "07:30"') from None


def _share(value: object) -> object:
    if isinstance(value, int | float) and 1 <= value <= 100:
        raise ValueError(f"write a share from 0 to 1: {value / 100:g} for {value:g}%")
    return value


def listed(value: object) -> object:
    """Let one value stand for a list of one."""
    if isinstance(value, list | tuple):
        return value
    return [value]


Currency = Annotated[str, AfterValidator(known_currency)]
CountryCode = Annotated[str, AfterValidator(_country_code)]
WebAddress = Annotated[str, AfterValidator(_web_address)]
TimeZone = Annotated[str, AfterValidator(_time_zone)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Share = Annotated[Decimal, Field(ge=0, lt=1), BeforeValidator(_share)]
Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(listed)]
