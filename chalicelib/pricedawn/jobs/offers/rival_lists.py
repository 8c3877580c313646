"""Store a file of rivals' prices. Each rival that it names is a site of its own, which is never crawled."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from datetime import datetime

from pricedawn.catalog.rival_list import ReadingRules, RivalList, RivalPrice, read_rival_list
from pricedawn.compare.market import Market
from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.list_nights import begin_night, night_of_version, record_success, warn_of
from pricedawn.jobs.offers.list_versions import choice_file
from pricedawn.jobs.offers.named_products import link_named_products, our_products, unknown_skus
from pricedawn.jobs.offers.past_prices import spell_of_row, with_earlier_history
from pricedawn.jobs.offers.row_identity import identify_rows
from pricedawn.jobs.offers.spells import filed_up_to, with_spells
from pricedawn.jobs.offers.writer import PRICE_LIST_PAGE, OfferWriter
from pricedawn.jobs.sites import Site, add_rivals_of_list, sites_of_entry
from pricedawn.jobs.user_files import UserFile
from pricedawn.language.problem import Problem
from pricedawn.model.address import digest, host_of
from pricedawn.model.coverage import PriceCount
from pricedawn.model.offer import Offer, Withdrawal
from pricedawn.model.product import Product
from pricedawn.model.site import Night, Phase
from pricedawn.settings.root import Settings
from pricedawn.settings.site import SiteSettings
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS
from pricedawn.text.names import name_key

_MONTH_FIRST_COUNTRIES = ("US", "PH")


def check_rival_list(
    settings: Settings, site: SiteSettings, file: UserFile, now: datetime, *, more_rivals: Sequence[str] = ()
) -> RivalList:
    """Read a file of rivals' prices, and store nothing. Raises UserError if it can't be used.

    A column may be headed with the name of a competitor in the settings, or with one of `more_rivals`.
    """
    competitors = [name for name, other in settings.sites.items() if other.role == "competitor"]
    rules = ReadingRules(
        currency=site.currency or settings.shop.currency,
        calendar=settings.calendar,
        now=now,
        undated_seen_at=file.updated_at or now,
        day_first=_day_comes_first(settings),
        columns=site.columns.mapped,
        decimal_separator=site.decimal_separator,
        includes_vat=site.prices_include_vat,
        we_charge_vat=bool(settings.shop.vat),
        our_name=settings.shop.name,
        rival_columns=site.rival_columns,
        known_rivals=(*competitors, *more_rivals),
    )
    found = read_rival_list(file.content, file.name, rules)
    names = {price.rival for price in found.prices}
    theirs = {name for name in names if not _is_us(settings, name)}
    return replace(found, prices=tuple(price for price in found.prices if price.rival in theirs))


def _is_us(settings: Settings, rival: str) -> bool:
    """Tell whether this is our name or our domain. A monitor's export has our own prices too."""
    our_names = {name_key(settings.shop.name)}
    for name, site in settings.sites.items():
        if site.role == "own":
            our_names |= {name_key(name), name_key(host_of(site.url))}
    domain = rival.lower().removeprefix("www.")
    return bool(rival) and not our_names.isdisjoint((name_key(domain), name_key(domain.partition(".")[0])))


def store_rival_list(context: Context, entry: Site, file: UserFile, deadline: datetime | None) -> bool:
    """Store this version of the file, unless that was done today. Give False if the deadline came first."""
    choice = choice_file(context, entry).read()
    taken_back = choice.taken_back if choice and choice.file == file.digest else frozenset()
    version = digest(file.digest, file.updated_at, entry.settings.model_dump_json(), *sorted(taken_back))
    if all(_is_read(context, site, version) for site in sites_of_entry(context, entry)):
        return True
    found = check_rival_list(context.settings, entry.settings, file, context.clock.now())
    warn_of(found.problems)
    prices_by_rival = defaultdict(list)
    for price in found.prices:
        prices_by_rival[name_key(price.rival or entry.name)].append(price)
    add_rivals_of_list(context, entry, [prices[0].rival or entry.name for prices in prices_by_rival.values()])
    products = our_products(context)
    for site in sites_of_entry(context, entry):
        if _is_read(context, site, version):
            continue
        prices = prices_by_rival[name_key(site.rival_in_list or site.name)]
        night = _RivalWriter(context, site, prices, taken_back).write(version, products, deadline)
        if not night:
            return False
        if not night.prices.priced_offers:
            night = replace(night, no_price_because=_why_no_fresh_price(context, file, prices))
        unknown = unknown_skus(prices, products)
        warn_of(unknown)
        record_success(context, site, night, [*found.problems_of(site.rival_in_list or site.name), *unknown])
    return True


def _day_comes_first(settings: Settings) -> bool | None:
    country = settings.shop.home_country
    if country:
        return country not in _MONTH_FIRST_COUNTRIES
    return True if settings.shop.language == "es" else None


def _is_read(context: Context, site: Site, version: str) -> bool:
    night = night_of_version(context, site, version)
    return site.record.paused or (night is not None and night.phase is Phase.OVER)


def _why_no_fresh_price(context: Context, file: UserFile, prices: Sequence[RivalPrice]) -> Problem:
    if not prices:
        return Problem.of("rival_list.no_rows", file=file.name)
    return Problem.of("rival_list.old_prices", file=file.name, day=context.settings.calendar.day_of(prices[-1].seen_at))


class _RivalWriter:
    """Stores one rival's rows: each listing's latest as its offer, and the earlier ones as its history.

    A listing that the file lacks is not withdrawn, since a survey leaves out much. Its price goes stale.
    `taken_back` are the keys of listings whose stored prices came from a file that an editor has dropped.
    """

    def __init__(self, context: Context, site: Site, prices: Sequence[RivalPrice], taken_back: Set[str]) -> None:
        self._taken_back = taken_back
        self._context = context
        self._site = site
        self._histories: dict[str | None, list[RivalPrice]] = defaultdict(list)  # by listing, the oldest first
        for price in prices:
            self._histories[price.variant_id].append(price)
        self._stored = {offer.external_id: offer for offer in context.store.query(OFFERS, site.key)}
        latest = [history[-1] for history in self._histories.values()]
        self._latest = identify_rows(latest, self._stored, context.clock.now())  # by external id

    def write(self, version: str, products: Mapping[str, Product], deadline: datetime | None) -> Night | None:
        """Give the night with its counts, or None if the deadline came first."""
        context = self._context
        batch = Batch(context.store, self._site.key)
        writer = OfferWriter(context, batch, signs={})
        news = {offer_id: row for offer_id, row in self._latest.items() if not self._is_outdated(offer_id, row)}
        seen_at = {offer_id: row.seen_at for offer_id, row in news.items()}
        unsaved = writer.check_rows(PRICE_LIST_PAGE, news, self._stored, seen_at=seen_at)
        night = night_of_version(context, self._site, version)
        if not night:  # the counts go first, so that a list that is held is never believed in part
            night = Night(day=context.today, settings_digest=version, phase=Phase.LIST, signs=writer.signs)
            begin_night(context, self._site, night)

        offers = self._stored | {offer.external_id: offer for offer in unsaved}
        for offer_id in self._latest:
            offer = self._with_history(offers[offer_id], batch)
            if offer != self._stored.get(offer_id):
                writer.put(offer)
                if batch.save_if_full() and deadline and context.clock.now() >= deadline:
                    return None
        for offer_id, offer in self._stored.items():
            if offer.variant_id in self._taken_back and offer_id not in self._latest and not offer.withdrawn:
                batch.put(OFFERS, [replace(offer, withdrawn=Withdrawal.VANISHED)])
        batch.save()
        link_named_products(context, self._site, self._latest, offers=offers, products=products)
        fresh = self._count_fresh([offers[offer_id] for offer_id in self._latest])
        return replace(
            night, listed=len(self._latest), offers=fresh, prices=PriceCount(expected_offers=fresh, priced_offers=fresh)
        )

    def _is_outdated(self, offer_id: str, row: RivalPrice) -> bool:
        """Tell whether we hold a later price than the row's, as when an old file comes back."""
        stored = self._stored.get(offer_id)
        if not stored or stored.variant_id in self._taken_back:
            return False
        return row.seen_at < stored.seen_at <= self._context.clock.now()

    def _with_history(self, offer: Offer, batch: Batch) -> Offer:
        """Add the listing's rows of the days before and after those that we hold already."""
        calendar = self._context.settings.calendar
        history = self._histories[self._latest[offer.external_id].variant_id]
        days = [spell_of_row(row, calendar) for row in history]
        stored = self._stored.get(offer.external_id)
        if stored:
            last_day = calendar.day_of(stored.seen_at)
            days = [spell for spell in days if not stored.first_seen <= spell.first_day <= last_day]
        if not days:
            return offer
        if stored and not stored.spells:  # its days are in rows of format 1
            offer = filed_up_to(offer, self._context.today)
        recorded = with_spells(offer, days)
        batch.put(FILED_SPELLS, recorded.filed)
        if stored and days[0].first_day >= self._context.today:
            return recorded.offer
        return with_earlier_history(recorded.offer, days[0].first_day)

    def _count_fresh(self, offers: Sequence[Offer]) -> int:
        market = Market(now=self._context.clock.now(), currency=self._context.settings.shop.currency)
        nights_off = self._site.settings.schedule.nights_off
        return sum(not market.is_stale(offer, nights_off) for offer in offers)
