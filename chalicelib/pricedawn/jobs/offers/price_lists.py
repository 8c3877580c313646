"""Read the price lists, and store a supplier's rows as offers, like any site's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from pricedawn.catalog.price_list import PriceList, PriceListItem, read_price_list
from pricedawn.catalog.price_list_headings import KnownBrands
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.list_nights import begin_night, night_of_version, record_failure, record_success, warn_of
from pricedawn.jobs.offers.list_versions import choice_file, list_versions
from pricedawn.jobs.offers.rival_lists import store_rival_list
from pricedawn.jobs.offers.row_identity import identify_rows
from pricedawn.jobs.offers.writer import PRICE_LIST_PAGE, OfferWriter
from pricedawn.jobs.sites import Site, load_entries, sites_of_entry
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.errors import UserError
from pricedawn.language.places import in_file
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest
from pricedawn.model.file_address import FileAddress
from pricedawn.model.offer import Offer, Withdrawal
from pricedawn.model.order_terms import OrderTerms
from pricedawn.model.site import Night, Phase
from pricedawn.model.supply import Packing
from pricedawn.settings.root import Settings
from pricedawn.settings.site import SiteSettings
from pricedawn.store.protocol import Store, StoreUnavailable
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.supply import PACKINGS
from pricedawn.text.names import name_key

_LONGEST_CATEGORY = 120  # characters
_MIN_ROWS_LOST = 4  # for a list to look cut short: one of three rows that becomes one was edited


def read_price_lists(context: Context, deadline: datetime | None = None) -> bool:
    """Read and store each list that is due. Give False if the deadline came first; the next call goes on from there.

    A list that can't be used is named in its site's status, and does not stop the others.
    """
    for entry in load_entries(context):
        address = entry.settings.price_list
        if not address:
            continue
        sites = [site for site in sites_of_entry(context, entry) if not site.record.paused]
        all_rest = all(site.rests_until(context.today) for site in sites)
        if not sites or (all_rest and not FileAddress.of(address).is_file and not _was_chosen(context, entry, sites)):
            continue
        store_list = store_rival_list if entry.settings.role == "competitor" else _read_list
        versions = list_versions(context, entry)
        try:
            file = versions.todays()
            finished = store_list(context, entry, file, deadline)
        except StoreUnavailable:
            raise
        except UserError as error:
            for site in sites:
                record_failure(context, site, error.problem)
            continue
        if not finished:
            return False
        versions.keep_as_last_good(file)
    return True


def _was_chosen(context: Context, entry: Site, sites: Sequence[Site]) -> bool:
    """Tell whether an editor has chosen a file since one of the entry's sites was last read."""
    choice = choice_file(context, entry).read()
    return choice is not None and any((site.record.last_read_at or choice.at) <= choice.at for site in sites)


def check_price_list(
    settings: Settings, supplier: SiteSettings, file: UserFile, now: datetime, known_brands: KnownBrands = frozenset
) -> PriceList:
    """Read a supplier's list as the night does, and store nothing. Raises UserError if it can't be used."""
    _refuse_if_old(settings, file, now)
    price_list = read_price_list(
        file.content,
        file.name,
        supplier.currency or settings.shop.currency,
        columns=supplier.columns.mapped,
        decimal_separator=supplier.decimal_separator,
        includes_vat=_includes_vat(settings, supplier),
        known_brands=known_brands,
    )
    if any(row.price for row in price_list.listings):
        return price_list
    no_price = in_file(file.name, Problem.of("price_list.no_price"))
    if not price_list.problems:
        raise UserError(no_price)
    raise UserError(Problem.of("price_list.with_cause", problem=no_price, cause=price_list.problems[0].problem))


def our_brands(context: Context) -> frozenset[str]:
    """Give the keys of the catalogue's brands, apart from those that are also a category of ours, such as "Home"."""
    try:
        products = load_catalog(context).products
    except StoreUnavailable:
        raise
    except UserError:  # the morning says what is wrong with it
        return frozenset()
    paths = {product.category for product in products if product.category}
    categories = {name_key(name) for path in paths for name in re.split("[>/,]", path)}
    return frozenset({name_key(product.brand) for product in products if product.brand} - categories)


def _includes_vat(settings: Settings, supplier: SiteSettings) -> bool | None:
    """Give None when the shop charges no VAT, since it then makes no difference."""
    if not settings.shop.vat:
        return None
    return supplier.prices_include_vat


def _read_list(context: Context, site: Site, file: UserFile, deadline: datetime | None) -> bool:
    """Store this version of a list, unless that was done today. Give False if the deadline came first."""
    now = context.clock.now()
    version = _version_of(context.settings, site.settings, file)
    night = night_of_version(context, site, version)
    if night and night.phase is Phase.OVER:
        _refuse_if_old(context.settings, file, now)  # it may have come of age since it was read today
        return True

    price_list = check_price_list(context.settings, site.settings, file, now, partial(our_brands, context))
    stored = {offer.external_id: offer for offer in context.store.query(OFFERS, site.key)}
    rows = identify_rows(_without_descriptions(price_list.listings), stored, now)
    batch = Batch(context.store, site.key)
    writer = OfferWriter(context, batch, signs={})
    unsaved = writer.check_rows(PRICE_LIST_PAGE, rows, stored)
    _withdraw_missing(writer, price_list, rows=rows, stored=stored)
    if not night:
        # The counts are stored before any price, so that a list that is held is never believed in part. A reading
        # that goes on after a deadline keeps these counts: by then, some rows would be compared with themselves.
        night = Night(day=context.today, settings_digest=version, phase=Phase.LIST, signs=writer.signs)
        begin_night(context, site, night)

    _store_packings(context.store, site.key, rows)
    for offer in unsaved:
        writer.put(offer)
        if batch.save_if_full() and deadline and context.clock.now() >= deadline:
            return False
    batch.save()
    warn_of(price_list.problems)
    record_success(context, site, replace(night, listed=len(rows), offers=len(rows)), price_list.problems)
    return True


def _refuse_if_old(settings: Settings, file: UserFile, now: datetime) -> None:
    max_age_days = settings.opportunities.price_list_max_age_days
    if file.updated_at and (now - file.updated_at).days > max_age_days:
        raise UserError(in_file(file.name, Problem.of("price_list.old_list", day=file.updated_at.date())))


def _version_of(settings: Settings, supplier: SiteSettings, file: UserFile) -> str:
    """Give a digest of the file and of every setting that changes how it is read."""
    currency = supplier.currency or settings.shop.currency
    includes_vat = _includes_vat(settings, supplier)
    return digest(file.digest, currency, supplier.columns.mapped, supplier.decimal_separator, includes_vat)


def _without_descriptions(rows: Sequence[PriceListItem]) -> list[PriceListItem]:
    """Leave out what we don't keep of a supplier's rows."""
    return [replace(row, description=None) if row.description else row for row in rows]


def _withdraw_missing(
    writer: OfferWriter, price_list: PriceList, *, rows: Mapping[str, PriceListItem], stored: Mapping[str, Offer]
) -> None:
    """Withdraw the offers that left the list. They may still be on sale if it is cut short or has bad rows."""
    missing = [offer for external_id, offer in stored.items() if external_id not in rows and not offer.withdrawn]
    cut_short = len(missing) > len(rows) and len(missing) >= _MIN_ROWS_LOST
    for offer in missing:
        if cut_short or price_list.may_have_left_out(offer):
            writer.withdraw_offers([offer], Withdrawal.VANISHED)
        else:
            writer.withdraw_offers([offer], Withdrawal.GONE)


def _store_packings(store: Store, site: str, rows: Mapping[str, PriceListItem]) -> None:
    """Store how many units each row's price buys, its terms and its category, where they are new or have changed."""
    stored = {packing.external_id: packing for packing in store.query(PACKINGS, site)}
    changed = []
    for external_id, row in rows.items():
        says_more = row.units_priced or row.category or row.order_terms != OrderTerms()
        if not says_more and external_id not in stored:
            continue
        packing = Packing(
            site=site,
            external_id=external_id,
            units_per_case=row.units_per_case,
            units_priced=row.units_priced,
            case_price=row.case_price,
            order_terms=row.order_terms,
            category=row.category and row.category[:_LONGEST_CATEGORY],
        )
        if packing != stored.get(external_id):
            changed.append(packing)
    store.put(PACKINGS, changed)
