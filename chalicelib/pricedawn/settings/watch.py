"""[watch.NAME]: some of our products, who hears of them, and how often."""

import re
from collections.abc import Iterable
from datetime import datetime, time
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from pricedawn.language.word_files import Language
from pricedawn.model.address import digest
from pricedawn.settings.fields import Share, Text, Texts, TimeOfDay
from pricedawn.settings.product_filter import Filtered, ProductFilter
from pricedawn.settings.report import Mailboxes
from pricedawn.text.names import name_key


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w \-]{0,39}", name):
        raise ValueError("a watchlist's name has up to 40 letters, digits, spaces and hyphens")
    return name


def _secret_name(name: str) -> str:
    """Refuse what looks like the secret itself, without repeating it."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) or name.startswith("whsec_"):
        raise ValueError('this is not the name of a secret. Put the value in one, and write its name, as "TOP_HOOK"')
    return name


def _from_and_to(value: object) -> object:
    """Take "22:00-07:00" for ["22:00", "07:00"]."""
    times = re.split(r"\s*[-\N{EN DASH}]\s*", value) if isinstance(value, str) else value
    if not isinstance(times, list | tuple) or len(times) != 2:
        raise ValueError('write when they begin and end, such as "22:00-07:00"')
    return times


PICKING_KEYS = ("brand", "category", "tag", "sku", "site")  # their order goes into the names of stored folders

WatchlistName = Annotated[str, AfterValidator(_plain_name)]
SecretName = Annotated[str, AfterValidator(_secret_name)]


class WatchSettings(ProductFilter):
    site: Texts = ()  # rivals, by name: only products that they sell, and only their offers
    to: Mailboxes = ()
    language: Language | None = None
    show_costs: bool = False  # and margins, floors and all else from which a cost can be worked out
    every_hours: float | None = Field(default=None, gt=0, le=24)
    min_change_share: Share = Decimal("0.01")  # an alert needs a move of at least this share, and this amount
    min_change_amount: Decimal = Field(default=Decimal(0), ge=0, lt=10**12)
    quiet_hours: Annotated[tuple[TimeOfDay, TimeOfDay], BeforeValidator(_from_and_to)] | None = None
    webhook: SecretName | None = None  # holds the address
    webhook_form: Literal["slack", "signed"] = "slack"
    webhook_key: SecretName | None = None  # holds the key that signs

    @model_validator(mode="before")
    @classmethod
    def _a_key_means_signed(cls, value: object) -> object:
        if isinstance(value, dict) and value.get("webhook_key"):
            return {"webhook_form": "signed", **value}
        return value

    @field_validator("quiet_hours")
    @classmethod
    def _quiet_hours_end(cls, hours: tuple[time, time] | None) -> tuple[time, time] | None:
        if hours and hours[0] == hours[1]:
            raise ValueError("they begin and end at the same time. Change one, or remove the key")
        return hours

    @model_validator(mode="after")
    def _names_its_products(self) -> Self:
        if not self.names_products and not self.site:
            raise ValueError("it picks no product. Name a tag, a sku, a brand, a category or a site")
        return self

    @model_validator(mode="after")
    def _webhook_keys_fit_together(self) -> Self:
        is_signed = self.webhook_form == "signed"
        if is_signed and not self.webhook:
            raise ValueError("webhook is missing. Add the name of the secret that holds its address")
        if is_signed and not self.webhook_key:
            raise ValueError("a signed webhook needs webhook_key: the name of the secret that holds its key")
        if self.webhook_key and not is_signed:
            raise ValueError('Slack\'s form is not signed. Remove webhook_key, or set webhook_form = "signed"')
        return self


class Watchlist(WatchSettings):
    """A watchlist from the settings, or one that an editor saved. `jobs/watch/watchlists.py` lists both."""

    name: WatchlistName
    language: Language  # the shop's, unless it has its own
    saved_by: Text | None = None  # the editor's address, if it is known
    is_saved: bool = False
    created_at: datetime | None = None  # of a saved one; it tells it from an earlier one of that name

    @property
    def key(self) -> str:
        """What the store, files and links know it by. It has only letters and digits."""
        return name_key(self.name)

    @property
    def shows_advice(self) -> bool:
        """Whether it shows advised prices. They give the cost away, and are worked out against all the rivals."""
        return self.show_costs and not self.site

    @property
    def picking_values(self) -> list[list[str]]:
        """All that decides which products and rivals it has."""
        return [sorted(getattr(self, key)) for key in PICKING_KEYS]

    @property
    def folder(self) -> str:
        """Names its reports' folder. It changes with what they show, so that narrowing it closes the earlier ones."""
        created = self.created_at and self.created_at.timestamp()
        return f"{self.key}-{digest(self.picking_values, self.show_costs, created)}"

    @property
    def link_mark(self) -> str:
        """What its links know it by. It changes with its folder and its readers, which ends the links that are out."""
        return digest(self.folder, sorted(self.to))

    def picks(self, product: Filtered, rivals: Iterable[str] = ()) -> bool:
        """Tell whether the product is on the watchlist. `rivals` names the sites that have an offer matched to it."""
        if self.site and not any(map(self.follows, rivals)):
            return False
        return self.may_pick(product)

    def may_pick(self, product: Filtered) -> bool:
        """Tell whether the product fits every key but `site`, for when we don't know yet which rivals sell it."""
        return super().picks(product)

    def follows(self, rival: str) -> bool:
        """Tell whether the offers of the site with this name are watched."""
        return not self.site or name_key(rival) in map(name_key, self.site)

    def is_quiet_at(self, local_time: time) -> bool:
        if not self.quiet_hours:
            return False
        begin, end = self.quiet_hours
        if begin < end:
            return begin <= local_time < end
        return local_time >= begin or local_time < end
