"""The merchant's own shop as the source of the catalogue."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta

import msgspec

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.sites import find_site
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.model.offer import Listing, Offer
from pricedawn.store import file_names
from pricedawn.store.tables.offers import DESCRIPTIONS, OFFERS

SITE_PREFIX = "site:"
_MAX_DESCRIPTION = 500  # characters: every variant repeats it, and the whole catalogue is one file
_FIELDS = [field.name for field in fields(Listing)]


class NotReadYet(UserError):
    """The catalogue is our own shop, and no crawl has read it yet."""


@dataclass(frozen=True)
class _Snapshot:
    progress: str
    source: UserFile


def read_own_shop(context: Context, address: str) -> UserFile:
    """The site's live offers. They are read from the store again only once its crawl has moved on."""
    site = find_site(context, address.removeprefix(SITE_PREFIX).strip())
    kept, progress = KeptFile(context.files, file_names.OWN_SHOP, _Snapshot), repr(site.record)
    if site.record.last_read_at and (last := kept.read()) and last.progress == progress:
        return last.source
    offers = [offer for offer in context.store.query(OFFERS, site.key) if not offer.withdrawn]
    if not offers:
        raise NotReadYet(f"{address}: no product has been read from this shop. See `pricedawn status` after a crawl.")
    newest = max(offer.seen_at for offer in offers)
    oldest = newest - timedelta(days=context.settings.catalog.max_age_days)
    texts = {each.external_id: each.text[:_MAX_DESCRIPTION] for each in context.store.query(DESCRIPTIONS, site.key)}
    ours = (replace(_as_ours(offer, oldest), description=texts.get(offer.external_id)) for offer in offers)
    source = _source_of(address, ours, newest)
    return kept.write(_Snapshot(progress, source)).source


def _source_of(name: str, listings: Iterable[Listing], read_at: datetime) -> UserFile:
    records = [{field: getattr(listing, field) for field in _FIELDS} for listing in listings]
    return UserFile(name, msgspec.json.encode(records), read_at)


def listings_in(source: UserFile) -> list[Listing]:
    return msgspec.json.decode(source.content, type=list[Listing])


def _as_ours(offer: Offer, oldest: datetime) -> Offer:
    """The id that it has for life stands in for a missing SKU, and a price long unseen is unknown."""
    return replace(offer, variant_id=offer.external_id, price=offer.price if offer.seen_at >= oldest else None)
