"""Turn suppliers' price lists into offers and daily price points, like any site's."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from datetime import datetime
from itertools import islice

from pricedawn.catalog.price_list import PriceList, PriceListItem, read_price_list
from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import Site, change_site, load_sites
from pricedawn.jobs.user_files import UserFile, read_user_file
from pricedawn.language.errors import UserError
from pricedawn.model.address import digest
from pricedawn.model.offer import Listing, Offer, PricePoint, Withdrawal
from pricedawn.model.site import Night, Phase
from pricedawn.model.status import SiteState
from pricedawn.model.supply import Packing
from pricedawn.settings.root import Settings
from pricedawn.settings.site import SiteSettings
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.offers import OFFERS, PRICES
from pricedawn.store.tables.supply import PACKINGS

_PAGE = "price-list"
_AT_ONCE = 1000
_MOST_WARNINGS = 10
_LEAST_LOSS = 4  # rows: a list of three that becomes one was edited, not cut short
_LISTING_FIELDS = [field.name for field in fields(Listing) if field.name != "description"]
log = logging.getLogger(__name__)


def read_price_lists(context: Context, deadline: datetime | None = None) -> bool:
    """False if it stopped at the deadline. A list that can't be used is named in its site's status, never raised."""
    for site in load_sites(context):
        address = site.settings.price_list
        if not address or site.record.paused or ("://" in address and site.rests_until(context.today)):
            continue
        try:
            if not _read(context, site, read_user_file(context, address), deadline):
                return False
        except StoreUnavailable:
            raise
        except UserError as error:
            night = Night(
                day=context.today, settings_digest="", stop=SiteState.UNREACHABLE, detail=str(error).rstrip(".")
            )
            if not (last := site.record.night) or (last.day, last.detail) != (night.day, night.detail):
                log.warning("%s: %s", site.name, error)
            _end(context, site, night)
    return True


def check_price_list(settings: Settings, supplier: SiteSettings, file: UserFile) -> PriceList:
    """Read a supplier's list as the night does, and store nothing. Raises UserError if it can't be used."""
    price_list = read_price_list(
        file.content,
        file.name,
        supplier.currency or settings.shop.currency,
        columns=supplier.columns.mapped,
        decimal_separator=supplier.decimal_separator,
        includes_vat=supplier.prices_include_vat if settings.shop.vat else None,
    )
    if not any(item.price for item in price_list.listings):
        raise UserError(f"{file.name}: no row has a price. {next(iter(price_list.problems), '')}".strip())
    return price_list


def _read(context: Context, site: Site, source: UserFile, deadline: datetime | None) -> bool:
    settings, now, last = site.settings, context.clock.now(), site.record.night
    currency = settings.currency or context.settings.shop.currency
    if source.updated_at and (now - source.updated_at).days > context.settings.opportunities.price_list_max_age_days:
        raise UserError(f"{source.name}: it was last changed on {source.updated_at.date()}. Get a newer list.")
    includes_vat = settings.prices_include_vat if context.settings.shop.vat else None
    inputs = digest(source.digest, currency, settings.columns.mapped, settings.decimal_separator, includes_vat)
    if last and (last.day, last.settings_digest) == (context.today, inputs):
        return True
    found = check_price_list(context.settings, settings, source)
    if not _store(context, site, found, deadline):
        return False
    for problem in found.problems[:_MOST_WARNINGS]:
        log.warning("%s", problem)
    more = f" (and {len(found.problems) - 1} more)" if len(found.problems) > 1 else ""
    detail = f"{str(found.problems[0]).rstrip('.')}{more}" if found.problems else None
    count = len(found.listings)
    _end(context, site, Night(day=context.today, settings_digest=inputs, detail=detail, listed=count, offers=count))
    return True


def _end(context: Context, site: Site, night: Night) -> None:
    now = context.clock.now()
    night, read_at = replace(night, phase=Phase.OVER, ended_at=now), site.record.last_read_at if night.stop else now
    change_site(context.store, site, lambda record: replace(record, night=night, last_read_at=read_at))


def _store(context: Context, site: Site, found: PriceList, deadline: datetime | None) -> bool:
    store, today = context.store, context.today
    known = {offer.external_id: offer for offer in store.query(OFFERS, site.key)}
    items = _identified(found.listings, known)
    packings = {packing.external_id: packing for packing in store.query(PACKINGS, site.key)}
    wanted = {
        key: Packing(
            site=site.key,
            external_id=key,
            units_per_case=item.units_per_case,
            units_priced=item.units_priced,
            case_price=item.case_price,
        )
        for key, item in items.items()
        if item.units_priced or key in packings
    }
    store.put(PACKINGS, [packing for key, packing in wanted.items() if packings.get(key) != packing])
    unsaved = _unsaved(context, site, items, known)
    while offers := list(islice(unsaved, _AT_ONCE)):
        store.put(
            PRICES,
            [
                PricePoint(
                    site=site.key,
                    external_id=offer.external_id,
                    day=today,
                    price=offer.price,
                    currency=offer.currency,
                    availability=offer.availability,
                )
                for offer in offers
            ],
        )
        store.put(OFFERS, offers)
        if len(offers) == _AT_ONCE and deadline and context.clock.now() >= deadline:
            return False
    missing = [offer for key, offer in known.items() if key not in items and not offer.withdrawn]
    cut_short = len(missing) >= max(len(items) + 1, _LEAST_LOSS)
    store.put(OFFERS, [_withdrawn(it, unsure=cut_short or found.may_have_left_out(it)) for it in missing])
    return True


def _withdrawn(offer: Offer, *, unsure: bool) -> Offer:
    """Neither a list that lost most of its rows nor a row that can't be read shows that something is sold out."""
    return replace(offer, withdrawn=Withdrawal.VANISHED if unsure else Withdrawal.GONE)


def _unsaved(
    context: Context, site: Site, items: Mapping[str, PriceListItem], known: Mapping[str, Offer]
) -> Iterator[Offer]:
    now, today = context.clock.now(), context.today
    day_start = context.settings.calendar.start_of(today)
    for key, item in items.items():
        old = known.get(key)
        values = {name: getattr(item, name) for name in _LISTING_FIELDS}
        values["gtin"] = item.gtin or (old and old.gtin)
        first_seen = old.first_seen if old else today
        offer = Offer(**values, site=site.key, external_id=key, page=_PAGE, seen_at=now, first_seen=first_seen)
        if not old or old.seen_at < day_start or replace(old, seen_at=now) != offer:
            yield offer


def _identified(items: Sequence[PriceListItem], known: Mapping[str, Offer]) -> dict[str, PriceListItem]:
    """By external id. A row keeps its id by its key, and when the supplier changes that, by its barcode or title."""
    found: dict[str, PriceListItem] = {}
    waiting = list(items)
    for field in ("variant_id", "gtin", "title"):
        free = [offer for key, offer in known.items() if key not in found]
        by_value = {(getattr(it, field), _case(it)): it for it in sorted(free, key=lambda it: it.seen_at)}
        uses = Counter((getattr(item, field), _case(item)) for item in waiting)
        unplaced = []
        for item in waiting:
            value = getattr(item, field), _case(item)
            offer = by_value.get(value) if value[0] and uses[value] == 1 else None
            if offer and not _is_another(item, offer, field):
                found[offer.external_id] = item
            else:
                unplaced.append(item)
        waiting = unplaced
    for item in waiting:
        minted = digest(item.variant_id, item.gtin, item.title)
        while minted in known or minted in found:
            minted = digest(minted)
        found[minted] = item
    return found


def _case(listing: Listing) -> str:
    """The units that end its key: a case of another size has another price, and so another history."""
    _, times, units = (listing.variant_id or "").rpartition(" x")
    return units if times and units.isdecimal() else ""


def _is_another(item: Listing, offer: Offer, field: str) -> bool:
    """Suppliers give old codes to new products."""
    other_barcode = bool(item.gtin and offer.gtin and item.gtin != offer.gtin)
    return other_barcode and (field == "title" or item.title != offer.title)
