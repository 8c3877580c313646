"""The countries that a schema.org offer says it is for."""

from functools import cache

from babel import Locale
from babel.core import get_global

from pricedawn.extract.markup.things import Thing
from pricedawn.extract.words import tokens

_LANGUAGES = ("en", "es", "pt")
_NO_COUNTRIES = ("EU", "EZ", "UN", "QO", "ZZ")
_OTHER_NAMES: dict[tuple[str, ...], str] = {("uk",): "GB", ("usa",): "US"}


def is_for_another_country(offer: Thing, country: str | None) -> bool:
    """Whether the offer rules our country out, or names only others. A region that is no country may hold ours."""
    if not country:
        return False
    if country in countries_in(offer, "ineligibleregion"):
        return True
    served = countries_in(offer, "eligibleregion") or countries_in(offer, "areaserved")
    return bool(served) and None not in served and country not in served


def countries_in(offer: Thing, name: str) -> list[str | None]:
    """Return the code of each country in a property, and None for each region that is no country."""
    names = [region.text("addresscountry") for region in offer.things(name)]
    return [_country_code(text) for text in [*filter(None, names), *offer.texts(name)]]


def _country_code(text: str) -> str | None:
    if text[2:3] == "-":  # a part of a country, as in "ES-MD"
        text = text[:2]
    return _codes_by_name().get(tokens(text[:60]))


@cache
def _codes_by_name() -> dict[tuple[str, ...], str]:
    codes = dict(_OTHER_NAMES)
    for language in _LANGUAGES:
        for code, name in Locale(language).territories.items():
            if code.isalpha() and code not in _NO_COUNTRIES:
                codes[tokens(code)] = code
                codes[tokens(name)] = code
    for alias, meanings in get_global("territory_aliases").items():  # such as "ESP"
        if len(alias) == 3 and alias.isalpha() and len(meanings) == 1 and tokens(meanings[0]) in codes:
            codes.setdefault(tokens(alias), meanings[0])
    return codes
