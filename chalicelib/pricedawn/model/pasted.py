"""Rivals' pages that an editor gave for a product."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from pricedawn.model.gtin import Gtin


@dataclass(frozen=True, slots=True, kw_only=True)
class PastedUrl:
    site: str
    url: str
    sku: str
    pasted_at: datetime
    linked: tuple[str, ...] = ()  # the offers that it was found to mean. Once set, people decide all the rest
    candidates: tuple[str, ...] = ()  # the offers that a person must choose from


@dataclass(frozen=True, slots=True, kw_only=True)
class RemovedUrl:
    """A pasted URL that an editor removed, kept for a while so that this can be undone."""

    pasted: PastedUrl
    removed_at: datetime
    confirmed: dict[str, Gtin | None]  # the offers whose match was taken back with it, and their barcodes

    @property
    def kept_until(self) -> datetime:
        return self.removed_at + timedelta(days=30)


class PastedState(StrEnum):
    """What became of a pasted URL. The states that need a person come first."""

    TO_REVIEW = "to_review"
    UNKNOWN_PRODUCT = "unknown_product"
    FORBIDDEN = "forbidden"
    OTHER_COUNTRY = "other_country"
    GONE = "gone"
    FAILING = "failing"
    NO_OFFER = "no_offer"
    REJECTED = "rejected"
    WAITING = "waiting"
    LINKED = "linked"


class Refusal(StrEnum):
    """Why a pasted URL was not taken."""

    NO_PRODUCT = "no_product"
    NO_ADDRESS = "no_address"
    OTHER_SITE = "other_site"
    HOME_PAGE = "home_page"
    ACTION = "action"  # a cart or checkout address
    NO_COLUMNS = "no_columns"
    TOO_MANY = "too_many"
    BROKEN_ROW = "broken_row"


class PasteRisk(StrEnum):
    """Why a pasted URL that was taken may not do what the editor expects."""

    OTHER_PRODUCT = "other_product"  # its listing is matched to another of our products too
    OTHER_LISTING = "other_listing"  # another listing of that rival still decides
    OTHER_COUNTRY = "other_country"
