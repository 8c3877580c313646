"""What a schema.org offer's `shippingDetails` say that delivery costs in our country."""

from decimal import Decimal

from pricedawn.extract.markup.regions import countries_in
from pricedawn.extract.markup.things import Thing
from pricedawn.model.other_prices import Shipping
from pricedawn.text.currencies import currency_code
from pricedawn.text.prices import parse_price

_MAX_RATES = 60
_PARTS_OF_A_COUNTRY = ("addressregion", "postalcode", "postalcodeprefix", "postalcoderange")
_VARYING_RATES = ("orderpercentage", "weightpercentage", "minvalue", "maxvalue")


def offer_shipping(
    offer: Thing, *, price: Decimal | None, currency: str | None, country: str | None
) -> Shipping | None:
    """Give the cheapest rate for the whole of our country. Where only its regions have rates, they must agree."""
    if "shippingdetails" not in offer:
        return None
    options = [
        details for details in offer.things("shippingdetails")[:_MAX_RATES] if not details.is_true("doesnotship")
    ]
    ours = _for_country(options, country)
    nationwide = [details for details in ours if not _is_regional(details)]
    rates = [_rate(details, currency) for details in nationwide or ours]
    known = [rate for rate in rates if rate]
    if not known or len(known) < len(rates):
        return None
    if not nationwide and (len(known) == 1 or len(set(known)) > 1):
        return None
    cheapest = min(known, key=lambda rate: rate.cost)
    if cheapest.free_from and not cheapest.cost and not (price and price >= cheapest.free_from):
        return None  # it says when delivery is free, and not what it costs otherwise
    return cheapest


def _for_country(options: list[Thing], country: str | None) -> list[Thing]:
    """Keep the rates that name our country, or else those that name none. If ours is unknown, only one may be named."""
    destinations = [(details, set(countries_in(details, "shippingdestination"))) for details in options]
    if country is None:
        named = {code for _, codes in destinations for code in codes}
        return options if len(named) <= 1 else []
    for_us = [details for details, codes in destinations if country in codes]
    return for_us or [details for details in options if "shippingdestination" not in details]


def _is_regional(details: Thing) -> bool:
    regions = details.things("shippingdestination")
    return bool(regions) and all(map(_is_part_of_a_country, regions))


def _is_part_of_a_country(region: Thing) -> bool:
    if region.texts("addressregion") == region.texts("addresscountry") != []:  # some shops repeat the country there
        return False
    return any(part in region for part in _PARTS_OF_A_COUNTRY)


def _rate(details: Thing, currency: str | None) -> Shipping | None:
    """Read a fixed rate in the offer's currency. It may be wrapped in settings that add a threshold."""
    rates = details.things("shippingrate")
    if not rates:
        return None
    settings = rates[0]
    cost = _amount((settings.things("shippingrate") or rates)[0], currency)
    if cost is None:
        return None
    free_from = None
    for threshold in settings.things("freeshippingthreshold") + details.things("freeshippingthreshold"):
        volumes = threshold.things("eligibletransactionvolume")
        free_from = _amount((volumes or [threshold])[0], currency)
    return Shipping(cost=cost, free_from=free_from or None)


def _amount(money: Thing, currency: str | None) -> Decimal | None:
    text = money.text("value", "price", "minprice")
    if text is None or any(name in money for name in _VARYING_RATES):
        return None
    if currency_code(money.text("currency", "pricecurrency")) not in (None, currency):
        return None
    if "0" in text and not text.strip("0.,"):
        return Decimal(0)
    price = parse_price(text, currency, machine=True)
    if price is None or price.ambiguous:
        return None
    return price.amount
