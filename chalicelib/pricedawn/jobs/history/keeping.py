"""Add a morning to the market's history: our prices, costs and sales, the verdicts and index, and rivals' prices."""

import logging
from collections.abc import Sequence
from datetime import date, datetime

from msgspec.structs import replace

from pricedawn.compare import history_steps
from pricedawn.jobs.context import Context
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.followed_offers import OfferFollower
from pricedawn.jobs.history.market_archive import MarketArchive
from pricedawn.jobs.history.market_files import ProductEntry, Quarter, Register, encoded
from pricedawn.jobs.morning.rivals import Rivals
from pricedawn.jobs.morning.snapshots import Snapshots
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.comparison import Comparison
from pricedawn.model.coverage import CoverageState
from pricedawn.model.market_history import MorningRecord, OwnStep, UnitsSold, VerdictStep
from pricedawn.model.morning import Grouping, Morning

log = logging.getLogger(__name__)
_PRODUCTS_AT_A_TIME = 1000  # whose offers' pasts are in memory at once


def keep_morning(context: Context, morning: Morning, rivals: Rivals, snapshots: Snapshots) -> list[StoredProblem]:
    """Add the morning, and give what its report must say of the history. No trouble here may cost the day's report."""
    if not morning.comparisons:
        return []  # an empty catalogue is a fault, and not the end of every product
    try:
        archive = MarketArchive(context.files, context.settings.shop.currency, morning.day)
        if archive.register.first_morning is None:
            _carry_over(archive, snapshots, morning.day)
        _add_products(context, archive, morning, rivals)
        _add_totals(archive, morning, rivals, now=context.clock.now())
        archive.save()
        archive.check_one_quarter()
    except Exception as error:
        log.debug("The morning could not be added to the history.", exc_info=True)
        return [Problem.of("history.not_kept", cause=error.problem if isinstance(error, UserError) else repr(error))]
    return archive.problems


def _carry_over(archive: MarketArchive, snapshots: Snapshots, today: date) -> None:
    """Begin with our prices of the last weeks, which earlier releases kept only in the mornings' snapshots."""
    register = archive.register
    own_prices: dict[str, dict[date, OwnStep]] = {}
    for snapshot in snapshots.days:
        if snapshot.day > today:
            continue
        register.read_since = dict.fromkeys(snapshot.read_sites, snapshot.day) | register.read_since
        for sku, prices in snapshot.own_prices.items():
            own_prices.setdefault(sku, {}).update({day: OwnStep(day, price=price) for day, price in prices})
    for sku, by_day in own_prices.items():
        steps = [by_day[day] for day in sorted(by_day) if day <= today]
        if steps:
            archive.put_first_own_steps(sku, steps)
            register.products.setdefault(sku, encoded(ProductEntry(title=sku)))


def _add_products(context: Context, archive: MarketArchive, morning: Morning, rivals: Rivals) -> None:
    register = archive.register
    today = morning.day
    now = context.clock.now()
    follower = OfferFollower(context, archive, rivals=rivals.by_site, rejected=rivals.rejected)
    by_sku = {comparison.product.sku: comparison for comparison in morning.comparisons}
    for sku in register.products.keys() - by_sku.keys():
        if _add_departure(archive.current, sku, today, now):
            entry = market_files.decode_entry(register.products[sku])
            register.products[sku] = encoded(replace(entry, offers=tuple(follower.stop_following(sku, entry.offers))))

    comparisons = [by_sku[product.sku] for product in morning.catalog.products]
    for start in range(0, len(comparisons), _PRODUCTS_AT_A_TIME):
        some = comparisons[start : start + _PRODUCTS_AT_A_TIME]
        _add_entries(register, follower, some, today)
        for comparison in some:
            _add_our_side(archive.current, comparison, today, now)


def _add_entries(register: Register, follower: OfferFollower, comparisons: Sequence[Comparison], today: date) -> None:
    """Follow these products' offers, and note what the products are called today."""
    is_new = (register.first_morning or today) < today
    newcomer = ProductEntry(title="", is_new=is_new, joined_on=today if is_new else None)
    entries = {}
    for comparison in comparisons:
        kept = register.products.get(comparison.product.sku)
        entries[comparison.product.sku] = market_files.decode_entry(kept) if kept else newcomer
    followed = follower.follow(comparisons, {sku: entry.offers for sku, entry in entries.items()})
    for comparison in comparisons:
        product = comparison.product
        entry = ProductEntry(
            title=product.title,
            brand=product.brand,
            category=product.category,
            tags=product.tags,
            vat=product.vat,
            is_new=entries[product.sku].is_new,
            offers=tuple(followed[product.sku]),
            joined_on=entries[product.sku].joined_on,
        )
        register.products[product.sku] = encoded(entry)


def _add_our_side(quarter: Quarter, comparison: Comparison, today: date, now: datetime) -> None:
    product = comparison.product
    _add_own_step(quarter, product.sku, history_steps.own_step(product, today, now))
    _set_verdict(quarter, product.sku, history_steps.verdict_step(comparison, today))
    _set_sales(quarter, product.sku, today, product.units_sold)


def _add_departure(quarter: Quarter, sku: str, today: date, now: datetime) -> bool:
    """Note that a product is not in the catalogue. Say whether that is news."""
    if not _add_own_step(quarter, sku, OwnStep(today, now, listed=False)):
        return False
    _set_verdict(quarter, sku, VerdictStep(today))
    _set_sales(quarter, sku, today, None)
    return True


def _add_own_step(quarter: Quarter, sku: str, step: OwnStep) -> bool:
    steps = market_files.decode_own(quarter.own[sku]) if sku in quarter.own else []
    is_news = history_steps.add_own_step(steps, step)
    if is_news:
        quarter.own[sku] = encoded(steps)
    return is_news


def _set_verdict(quarter: Quarter, sku: str, step: VerdictStep) -> None:
    steps = market_files.decode_verdicts(quarter.verdicts[sku]) if sku in quarter.verdicts else []
    if history_steps.set_verdict(steps, step):
        quarter.verdicts[sku] = encoded(steps)


def _set_sales(quarter: Quarter, sku: str, today: date, units_sold: int | None) -> None:
    sales = market_files.decode_units_sold(quarter.sales[sku]) if sku in quarter.sales else UnitsSold()
    if sales.on(today) != units_sold:
        sales.days.append(today.toordinal())
        sales.units.append(units_sold)
        quarter.sales[sku] = encoded(sales)


def _add_totals(archive: MarketArchive, morning: Morning, rivals: Rivals, *, now: datetime) -> None:
    """Add the morning's own record, in place of that of an earlier report of the day."""
    register = archive.register
    today = morning.day
    keys = {rival.name: key for key, rival in rivals.by_site.items()}
    record = MorningRecord(
        day=today,
        made_at=now,
        counts=morning.counts,
        index=float(morning.overall.value) if morning.overall else None,
        rival_indices={keys[index.name]: float(index.value) for index in morning.indices[Grouping.RIVAL]},
        rates={currency: rate for rival in rivals.by_site.values() for currency, rate in rival.market.rates.items()},
    )
    archive.current.mornings = [*(earlier for earlier in archive.current.mornings if earlier.day != today), record]
    archive.reach_back_to(today)
    register.first_morning = register.first_morning or today
    register.last_day = today
    register.last_made_at = now
    register.site_names |= {key: name for name, key in keys.items()}
    for status in morning.rivals:
        if status.coverage.state is CoverageState.READ:
            register.read_since.setdefault(keys[status.name], today)
