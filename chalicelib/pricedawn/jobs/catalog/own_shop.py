"""The merchant's own shop as the source of the catalogue."""

from dataclasses import dataclass, fields
from datetime import datetime, timedelta

import msgspec

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.sites import find_site
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.file_address import FileAddress
from pricedawn.model.offer import Listing, Offer
from pricedawn.store import file_names
from pricedawn.store.tables.offers import DESCRIPTIONS, OFFERS

_MAX_DESCRIPTION = 500  # characters: every variant repeats it, and the whole catalogue is one file
_LISTING_FIELDS = [field.name for field in fields(Listing)]


class NotReadYet(UserError):
    """The catalogue is our own shop, and no crawl has read it yet."""


@dataclass(frozen=True)
class _OwnShopSnapshot:
    progress: str  # the site's record at the time, which changes as its crawl moves on
    source: UserFile


def read_own_shop(context: Context, address: str) -> UserFile:
    """Give the site's live offers as a file. They are read from the store again only once its crawl has moved on."""
    site = find_site(context, FileAddress.of(address).target)
    kept = KeptFile(context.files, file_names.OWN_SHOP, _OwnShopSnapshot)
    progress = repr(site.record)
    if site.record.last_read_at:
        snapshot = kept.read()
        if snapshot and snapshot.progress == progress:
            return snapshot.source
    source = _offers_as_file(context, site.key, address)
    kept.write(_OwnShopSnapshot(progress, source))
    return source


def listings_in(source: UserFile) -> list[Listing]:
    """Give the listings in a file that `read_own_shop` made."""
    return msgspec.json.decode(source.content, type=list[Listing])


def platform_id_of(context: Context, key: str) -> str | None:
    """Give the platform's id for a product of our own shop that has no SKU, and so goes by its offer's id."""
    address = FileAddress.of(context.settings.shop.catalog)
    external_id = key.removeprefix("id:")
    if not address.is_own_shop or external_id in ("", key):
        return None
    offer = context.store.get(OFFERS, find_site(context, address.target).key, external_id)
    return offer.variant_id if offer else None


def _offers_as_file(context: Context, site: str, address: str) -> UserFile:
    offers = [offer for offer in context.store.query(OFFERS, site) if not offer.withdrawn]
    if not offers:
        raise NotReadYet(in_file(address, Problem.of("own_shop.not_read_yet")))
    last_seen_at = max(offer.seen_at for offer in offers)
    stale_before = last_seen_at - timedelta(days=context.settings.catalog.max_age_days)
    descriptions = {}
    for description in context.store.query(DESCRIPTIONS, site):
        descriptions[description.external_id] = description.text[:_MAX_DESCRIPTION]
    records = [_listing_record(offer, descriptions.get(offer.external_id), stale_before) for offer in offers]
    return UserFile(address, msgspec.json.encode(records), last_seen_at)


def _listing_record(offer: Offer, description: str | None, stale_before: datetime) -> dict[str, object]:
    record = {field: getattr(offer, field) for field in _LISTING_FIELDS}
    record["description"] = description
    record["variant_id"] = offer.external_id  # it has this id for life, so it can stand in for a missing SKU
    if offer.seen_at < stale_before:
        record["price"] = None
    return record
