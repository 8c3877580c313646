"""Match suppliers' offers to rivals' offers, and their cases to our catalogue, going on where the last run stopped."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cache, cached_property, partial
from typing import NamedTuple

from pricedawn.compare.cases import unit_barcode
from pricedawn.compare.landed import landed_cost
from pricedawn.compare.market import Market
from pricedawn.jobs.buying.supplier_offers import SupplierOffers, load_supplier_offers
from pricedawn.jobs.context import Context, Files
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.matching.all_sites import match_site
from pricedawn.jobs.matching.embeddings import load_model
from pricedawn.jobs.matching.memory_file import load_memory, save_memory
from pricedawn.jobs.matching.site_inputs import SiteInputs
from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.match.item import Item, listing_item, product_item, without_shop_brand
from pricedawn.match.matcher import run_matcher
from pricedawn.match.memory import version_of
from pricedawn.match.pairing import Pairing
from pricedawn.model.address import digest
from pricedawn.model.gtin import Gtin
from pricedawn.model.match import MatchKind, MatchMethod
from pricedawn.model.product import Product
from pricedawn.store import file_names
from pricedawn.store.file_names import EMBEDDING_MODEL
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.matches import MATCHES
from pricedawn.text.cases import case_in

CATALOG = "catalog"  # in the place of a rival's key
_BY_THE_UNIT = "/unit"
_USUAL_MARKUP = 1.5  # the matcher weighs prices, and expects those of one product to be alike
log = logging.getLogger(__name__)


class SupplierMatch(NamedTuple):
    """A supplier's offer, and what is identical to it."""

    offer_id: str
    other: str  # a rival's offer id, or our SKU
    method: MatchMethod
    other_gtin: Gtin | None  # when it was matched


@dataclass(frozen=True)
class _Result:
    day: date = date.min
    moment: str = ""  # while it holds, the rival's offers need not even be read
    inputs: str = ""  # while it holds, they need not be matched
    twins: tuple[SupplierMatch, ...] = ()


@dataclass(frozen=True)
class _Side:
    items: list[Item]
    skus: Mapping[str, str] = field(default_factory=dict)  # by offer id, of those that are products of ours

    @cached_property
    def digest(self) -> str:
        """Prices are left out: they move every night, and seldom move a match."""
        return digest(*(digest(it.key, it.title, it.brand, it.mpn, it.gtin, it.live) for it in self.items))

    def without(self, skus: Set[str]) -> "_Side":
        return _Side([it for it in self.items if self.skus.get(it.key.removesuffix(_BY_THE_UNIT)) not in skus])


@dataclass(frozen=True)
class MatchedSuppliers:
    stocks: Sequence[SupplierOffers] = ()
    unfinished: tuple[str, ...] = ()  # names of the sites that the deadline cut short; the next call goes on
    failed: tuple[str, ...] = ()


def match_suppliers(
    context: Context, products: Sequence[Product], deadline: datetime | None = None
) -> MatchedSuppliers:
    """Reads the price lists first. Call it once the crawled sites are matched; a second call that day does little."""
    lists = [site for site in load_sites(context) if site.settings.price_list]
    if read_price_lists(context, deadline):
        lists = [site for site in lists if not match_site(context, site, products, deadline)]
    if not (stocks := load_supplier_offers(context)):
        return MatchedSuppliers()
    matching = _Matching(context, stocks, load_market(context), deadline)
    matching.run(products)
    return MatchedSuppliers(stocks, (*(site.name for site in lists), *matching.unfinished), tuple(matching.failed))


def load_supplier_matches(files: Files, supplier: str, other: str) -> tuple[SupplierMatch, ...]:
    return _load(files, supplier, other).twins


class _Matching:
    def __init__(
        self, context: Context, stocks: Sequence[SupplierOffers], market: Market, deadline: datetime | None
    ) -> None:
        self._context, self._deadline = context, deadline
        self._suppliers = {
            stock.site.key: _Side(_supplier_items(stock, market), self._skus(stock.site)) for stock in stocks
        }
        self._with_cases = {stock.site.key for stock in stocks if any(map(partial(in_a_case, stock), stock.offers))}
        matching = context.settings.matching
        self._embedder = cache(lambda: load_model(context.files) if matching.embeddings else None)
        self._rules = (
            version_of(None),
            matching.threshold,
            matching.embeddings and context.files.modified_at(EMBEDDING_MODEL),
        )
        self._worked = False
        self._settled: dict[str, set[str]] = {}  # by supplier, the SKUs to leave out on both sides
        self.failed: list[str] = []  # names, as `unfinished`
        self.unfinished: list[str] = []

    def run(self, products: Sequence[Product]) -> None:
        context = self._context
        if self._with_cases:
            ours = _Side(without_shop_brand(list(map(product_item, products)), [context.settings.shop.name]))
            self._try(context.settings.shop.name, CATALOG, sorted(self._with_cases), ours.digest, lambda: ours)
        # What a supplier has of ours already meets its rivals through the catalogue.
        self._settled = {key: set(side.skus.values()) for key, side in self._suppliers.items()}
        self._suppliers = {key: side.without(self._settled[key]) for key, side in self._suppliers.items()}
        rivals = [site for site in load_sites(context) if site.settings.role == "competitor" and self._suppliers]
        for site in sorted(rivals, key=self._matched_on):  # so that a site that keeps changing starves no other
            moment = digest(context.today, site.record.night, site.record.last_read_at)
            self._try(site.name, site.key, list(self._suppliers), moment, cache(partial(self._rival, site)))

    def _matched_on(self, site: Site) -> date:
        return min(_load(self._context.files, supplier, site.key).day for supplier in self._suppliers)

    def _rival(self, site: Site) -> _Side:
        return _Side(SiteInputs.load(self._context, site, ()).theirs, self._skus(site))

    def _skus(self, site: Site) -> dict[str, str]:
        matches = self._context.store.query(MATCHES, site.key)
        return {it.offer_id: it.sku for it in matches if it.kind is MatchKind.IDENTICAL}

    def _try(self, name: str, key: str, suppliers: Sequence[str], moment: str, side: Callable[[], _Side]) -> None:
        try:
            if not all(self._update(supplier, key, moment, side) for supplier in suppliers):
                self.unfinished.append(name)
        except StoreUnavailable:
            raise
        except Exception as error:  # one site never stops the others
            log.warning("%s could not be matched with the suppliers: %r", name, error)
            self.failed.append(name)

    def _update(self, supplier: str, other: str, moment: str, side: Callable[[], _Side]) -> bool:
        files, ours = self._context.files, self._suppliers[supplier]
        last, moment = _load(files, supplier, other), digest(moment, ours.digest, self._rules)
        if last.moment == moment:
            return True
        if self._worked and self._out_of_time():
            return False
        self._worked = True
        theirs = side().without(self._settled.get(supplier, set()))
        inputs = digest(ours.digest, theirs.digest, self._rules)
        twins = (
            last.twins
            if inputs == last.inputs
            else self._match(ours, theirs, file_names.supplier_matching_memory(supplier, other))
        )
        if twins is not None:
            KeptFile(files, file_names.supplier_matches(supplier, other), _Result).write(
                _Result(self._context.today, moment, inputs, twins)
            )
        return twins is not None

    def _match(self, ours: _Side, theirs: _Side, memory_file: str) -> tuple[SupplierMatch, ...] | None:
        if not ours.items or not theirs.items:
            return ()
        files, embedder = self._context.files, self._embedder()
        pairing = Pairing(ours.items, theirs.items, embedder=embedder, memory=load_memory(files, memory_file, embedder))
        threshold = self._context.settings.matching.threshold
        # One round: no lessons are kept for these lists, so aliases would be learnt and applied anew each night.
        result = run_matcher(pairing, threshold=threshold, rounds=1, out_of_time=self._out_of_time)
        save_memory(files, memory_file, pairing)
        if result.matches is None:
            return None
        twins = (
            SupplierMatch(match.sku.removesuffix(_BY_THE_UNIT), match.offer_id, match.method, match.offer_gtin)
            for match in result.matches
            if match.kind is MatchKind.IDENTICAL
        )
        return tuple({twin[:2]: twin for twin in twins}.values())

    def _out_of_time(self) -> bool:
        return self._deadline is not None and self._context.clock.now() >= self._deadline


def in_a_case(stock: SupplierOffers, offer_id: str) -> bool:
    packing = stock.supplier.packings.get(offer_id)
    return bool((packing and (packing.units_priced or 1) > 1) or case_in(stock.offers[offer_id].title or ""))


def _supplier_items(stock: SupplierOffers, market: Market) -> list[Item]:
    return without_shop_brand([item for key in stock.offers for item in _forms(stock, key, market)], [stock.site.name])


def _forms(stock: SupplierOffers, key: str, market: Market) -> Iterator[Item]:
    """A case is matched as it is and as one of its units, since shops may sell either."""
    offer, supplier = stock.offers[key], stock.supplier
    packing, case = supplier.packings.get(key), case_in(offer.title or "")
    declared = packing.units_priced if packing else None

    def price(units: int) -> float | None:
        cost = landed_cost(offer.price, supplier.currency_of(offer), units=units, terms=supplier.terms, market=market)
        return float(cost.total * (1 + market.vat)) * _USUAL_MARKUP if cost and not offer.doubts else None

    # With the price of a unit, the case would outbid the unit for the very offers that only the unit can match.
    whole = None if case and declared else price(declared or 1)
    item = replace(listing_item(key, offer, live=not offer.withdrawn), price=whole)
    yield replace(item, gtin=unit_barcode(item.gtin)) if packing and (packing.units_per_case or 1) > 1 else item
    if case:
        gtin, units = unit_barcode(item.gtin), declared or case.units
        yield replace(item, key=key + _BY_THE_UNIT, title=case.unit_title, gtin=gtin, price=price(units))


def _load(files: Files, supplier: str, other: str) -> _Result:
    return KeptFile(files, file_names.supplier_matches(supplier, other), _Result).read() or _Result()
