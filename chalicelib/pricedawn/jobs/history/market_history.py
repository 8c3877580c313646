"""Read the market's history for a period, from the files that the mornings keep. It never asks the store."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.market_files import ProductEntry, Quarter, Register
from pricedawn.model.market_history import (
    MorningRecord,
    OfferHistory,
    OwnStep,
    ProductHistory,
    RivalStep,
    UnitsSold,
    VerdictStep,
    steps_through,
)
from pricedawn.model.period import Period
from pricedawn.model.product import Product
from pricedawn.settings.product_filter import ProductFilter
from pricedawn.settings.watch import Watchlist
from pricedawn.text.names import name_key

_Quarters = Sequence[tuple[date, Quarter]]  # each with its first day


def open_history(context: Context) -> "MarketHistory":
    """Open the history that was kept in the shop's currency. It is empty before the first morning."""
    return MarketHistory(context.files, context.settings.shop.currency)


class MarketHistory:
    """Files are read when first needed, and only in part for a few SKUs. Damage raises DamagedHistory, a UserError."""

    def __init__(self, files: Files, currency: str) -> None:
        self.currency = currency
        self._files = files
        self._register = _read_register(files, currency)
        self._quarters: dict[date, Quarter] = {}
        self.first_day = self._register.first_day  # rivals' prices may begin before the first morning
        self.last_day = self._register.last_day  # of the last morning; nothing is known of later days
        self.made_at = self._register.last_made_at
        self.site_names = self._register.site_names  # by key

    def known_part(self, period: Period) -> Period | None:
        """Cut a period to the history's days, or give None if it has none of them."""
        first = max(period.first, self.first_day or date.max)
        last = min(period.last, self.last_day or date.min)
        return Period(first, last) if first <= last else None

    def sites_called(self, name: str) -> list[str]:
        """Give the keys of the rivals with this name. A removed rival may share its name with a later one."""
        return [key for key, known in self.site_names.items() if name_key(known) == name_key(name)]

    def mornings(self, first: date, last: date) -> list[MorningRecord]:
        """List the mornings of these days, both included. A day without a report has none."""
        quarters = self._quarters_of(first, last, skus=())
        return [morning for _, quarter in quarters for morning in quarter.mornings if first <= morning.day <= last]

    def catalog(self) -> Iterator[Product]:
        """Yield every product that we ever had, by SKU, with what a filter needs. It reads no steps."""
        return (product for _, product, _ in self._picked(None))

    def skus(
        self, *, after: str = "", only: ProductFilter | None = None, watchlist: Watchlist | None = None
    ) -> Iterator[str]:
        """Yield in order the SKUs that fit. Name a few in the filter of `products` to read just their history."""
        for sku, product, entry in self._picked(only, after=after):
            rivals = (self.site_names[offer.site] for offer in entry.offers if not offer.ended)
            if watchlist is None or watchlist.picks(product, rivals):
                yield sku

    def products(
        self,
        first: date,
        last: date,
        *,
        only: ProductFilter | None = None,
        sites: Collection[str] | None = None,
        with_verdicts: bool = True,
        with_units_sold: bool = False,
    ) -> Iterator[ProductHistory]:
        """Yield each product's history over these days. A large catalogue fits in memory only one at a time.

        `sites` has the keys of the rivals whose offers are wanted: None for all, and `()` for none, which is faster.
        The files are read at once, so that damage is raised before the first product.
        """
        quarters = self._quarters_of(first, last, skus=only.sku if only and only.sku else None)
        if not quarters:
            return iter(())
        histories = (
            ProductHistory(
                product=product,
                is_new=entry.is_new,
                joined_on=entry.joined_on,
                own=_own_steps(sku, quarters, last),
                verdicts=_verdict_steps(sku, quarters, last) if with_verdicts else (),
                offers=self._offers(sku, entry, quarters, last=last, sites=sites),
                sales=_sales(sku, quarters) if with_units_sold else None,
            )
            for sku, product, entry in self._picked(only)
        )
        return (history for history in histories if history.own or history.offers)

    def _picked(self, only: ProductFilter | None, *, after: str = "") -> Iterator[tuple[str, Product, ProductEntry]]:
        entries = self._register.products
        if only and not only.names_products:
            only = None
        for sku in sorted(set(only.sku) if only and only.sku else entries):
            if sku > after and sku in entries:
                entry = market_files.decode_entry(entries[sku])
                product = _product_of(sku, entry)
                if only is None or only.picks(product):
                    yield sku, product, entry

    def _quarters_of(self, first: date, last: date, *, skus: Collection[str] | None) -> _Quarters:
        """Read the quarters of these days, with the steps of at least these SKUs: of all, if None."""
        starts = [start for start in self._register.quarters if market_files.quarter_of(first) <= start <= last]
        return [(start, self._quarter(start, skus)) for start in starts]

    def _quarter(self, start: date, skus: Collection[str] | None) -> Quarter:
        if start not in self._quarters:
            file = market_files.quarter_file(self._files, self.currency, start)
            if skus is not None and (part := file.read_some(skus)):
                return part
            self._quarters[start] = file.read_required()
        return self._quarters[start]

    def _offers(
        self, sku: str, entry: ProductEntry, quarters: _Quarters, *, last: date, sites: Collection[str] | None
    ) -> list[OfferHistory]:
        wanted = [offer for offer in entry.offers if sites is None or offer.site in sites]
        if not wanted:
            return []
        kept = [
            (start, market_files.decode_offers(quarter.offers[sku]))
            for start, quarter in quarters
            if sku in quarter.offers
        ]
        histories = []
        for offer in wanted:
            key = market_files.steps_key(offer.site, offer.offer_id)
            steps: list[RivalStep] = []
            for start, by_offer in kept:
                steps = market_files.joined(steps, by_offer.get(key, []), start)
            steps = steps_through(steps, last)
            if steps:
                histories.append(
                    OfferHistory(
                        site=offer.site,
                        site_name=self.site_names[offer.site],
                        offer_id=offer.offer_id,
                        url=offer.url,
                        is_new=offer.is_new,
                        steps=steps,
                    )
                )
        return histories


def _read_register(files: Files, currency: str) -> Register:
    file = market_files.register_file(files, currency)
    register = file.read()
    if register is None and market_files.stored_quarters(files, currency):
        raise file.damage()
    return register or Register()


def _product_of(sku: str, entry: ProductEntry) -> Product:
    return Product(
        sku=sku, title=entry.title, brand=entry.brand, category=entry.category, tags=entry.tags, vat=entry.vat
    )


def _own_steps(sku: str, quarters: _Quarters, last: date) -> list[OwnStep]:
    steps: list[OwnStep] = []
    for start, quarter in quarters:
        if sku in quarter.own:
            steps = market_files.joined(steps, market_files.decode_own(quarter.own[sku]), start)
    return steps_through(steps, last)


def _verdict_steps(sku: str, quarters: _Quarters, last: date) -> list[VerdictStep]:
    steps: list[VerdictStep] = []
    for start, quarter in quarters:
        if sku in quarter.verdicts:
            steps = market_files.joined(steps, market_files.decode_verdicts(quarter.verdicts[sku]), start)
    return steps_through(steps, last)


def _sales(sku: str, quarters: _Quarters) -> UnitsSold | None:
    sales = UnitsSold()
    for start, quarter in quarters:
        if sku in quarter.sales:
            more = market_files.decode_units_sold(quarter.sales[sku])
            repeated = bisect_left(more.days, start.toordinal()) if sales.days else 0
            sales.days += more.days[repeated:]
            sales.units += more.units[repeated:]
    return sales if sales.days else None
