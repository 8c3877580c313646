"""[sites]: one line for each shop that we visit, and for each price list."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from pricedawn.model.platform import Platform
from pricedawn.model.reading import PageHints
from pricedawn.model.schedule import Schedule
from pricedawn.settings.fields import CountryCode, Currency, Text, Texts, WebAddress, listed
from pricedawn.settings.shipping import ShippingKeys
from pricedawn.settings.supply import Nights, PriceListKeys, SupplierKeys


class SiteSettings(PriceListKeys, ShippingKeys, SupplierKeys):
    """One site's settings. Its checks import the platforms and the HTML parser only for a site that needs them."""

    url: WebAddress = ""  # a price list has none
    role: Literal["competitor", "supplier", "own"] = "competitor"
    platform: Platform | None = None  # overrules what we would recognise
    sitemap: Annotated[tuple[WebAddress, ...], BeforeValidator(listed)] = ()
    currency: Currency | None = None
    delay: float | None = Field(default=None, ge=0, le=3600)
    include: Texts = ()
    exclude: Texts = ()
    secret: Text | None = None
    prices_include_vat: bool = True
    price_selector: Text | None = None
    trust_visible_prices: bool = False
    schedule: Nights = Schedule()
    country: CountryCode | None = None  # whose prices we take there, if not our own

    def page_hints(self, usual_currency: str | None, home_country: str | None = None) -> PageHints:
        """Give what the page reader should know of this site."""
        return PageHints(
            currency=self.currency or usual_currency,
            price_selector=self.price_selector,
            trust_visible_prices=self.trust_visible_prices,
            net_expected=not self.prices_include_vat,
            country=self.country or home_country,
        )

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, value: object) -> object:
        """Take a bare address for a site's `url`, and a price list for a supplier's unless a role is set."""
        if isinstance(value, dict) and "price_list" in value:
            return {"role": "supplier", **value}
        if isinstance(value, str):
            return {"url": value}
        return value

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.url and self.price_list:
            raise ValueError("set url or price_list, not both. To read both, give each a line of its own")
        if not self.url and not self.price_list:
            raise ValueError("url is missing. Add it, or a price_list")
        if self.price_list and self.role == "own":
            raise ValueError("a price_list is a supplier's or a competitor's. Our own prices go in shop.catalog")
        list_keys = sorted(self.model_fields_set & PriceListKeys.model_fields.keys())
        if list_keys and not self.price_list and self.role != "supplier":
            raise ValueError(f"{list_keys[0]} is for a price_list. Remove it")
        if self.rival_columns and self.role != "competitor":
            raise ValueError('rival_columns is for rivals. Set role = "competitor", or remove it')
        supplier_keys = sorted(self.model_fields_set & SupplierKeys.model_fields.keys())
        if supplier_keys and self.role != "supplier":
            raise ValueError(f'{supplier_keys[0]} is for suppliers. Set role = "supplier", or remove it')
        return self

    @field_validator("platform")
    @classmethod
    def _known_platform(cls, name: Platform | None) -> Platform | None:
        from pricedawn.platforms.registry import names_for_settings

        if name is not None and name not in names_for_settings():
            *others, last = [repr(known) for known in names_for_settings()]
            raise ValueError(f"should be {', '.join(others)} or {last}, not {name!r}")
        return name

    @field_validator("secret")
    @classmethod
    def _not_the_key_itself(cls, name: str) -> str:
        from pricedawn.platforms.registry import key_prefixes

        if name.startswith(key_prefixes()):
            raise ValueError("this is the key itself. Put it in an environment variable, and write that one's name")
        return name

    @field_validator("price_selector")
    @classmethod
    def _valid_css(cls, selector: str) -> str:
        from selectolax.lexbor import LexborHTMLParser, SelectolaxError

        try:
            LexborHTMLParser("").css(selector)
        except SelectolaxError:
            raise ValueError(f'"{selector}" is no CSS selector. Write one such as ".price"') from None
        return selector
