"""Match the whole market in one job: read it, tie its products, run the matcher, and store what has changed."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from pricedawn.compare.still_holds import barcodes_conflict
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.market_inputs import digest_of_market
from pricedawn.jobs.matching.site_inputs import SiteInputs, digest_of_items, load_site_inputs, our_items
from pricedawn.jobs.matching.summary import matched_sites, matching_records
from pricedawn.jobs.matching.supplier_placements import SupplierPlacer
from pricedawn.jobs.matching.writing import MatchingCutShort, MatchWriter
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.review.pasted_matches import link_given_pages
from pricedawn.match.garbage_collection import seldom_collecting
from pricedawn.match.graph import ProductGraph, tie_products
from pricedawn.match.market import MarketItems, MarketMatches
from pricedawn.match.matcher import match_market
from pricedawn.match.memory import MarketMemory, rules_digest
from pricedawn.match.missing_products import find_missing
from pricedawn.match.reranker import with_opinions
from pricedawn.match.shared_barcodes import BarcodeSplitter
from pricedawn.model.address import digest
from pricedawn.model.graph import DetachedOffer, MarketProduct
from pricedawn.model.gtin import Gtin
from pricedawn.model.match import Match, MatchingRecord, MatchKind, MatchMethod
from pricedawn.model.missing_products import MissingProducts
from pricedawn.model.product import Product
from pricedawn.store import file_names
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.graph import DETACHED_OFFERS, MARKET, MARKET_PRODUCTS, SUPPLIER_PLACEMENTS
from pricedawn.store.tables.matches import DECISIONS, MATCHING, OPINIONS
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS
from pricedawn.store.tables.supply import PACKINGS
from pricedawn.store.tables.web import PASTED_URLS

log = logging.getLogger(__name__)

MATCHED_TABLES = (OFFERS, DECISIONS, OPINIONS, PASTED_URLS, PACKINGS, CLEARED_DOUBTS)
"""What matching reads. Descriptions and pages are not listed, since those that it needs change with their offers."""


@dataclass(frozen=True, kw_only=True)
class MatchingOutcome:
    finished: bool  # False if it stopped at the deadline, and must be run again
    failed_sites: tuple[str, ...] = ()  # names of those that could not be read. Their last matches stay.


@dataclass(frozen=True)
class _AgreeingTitles:
    """What the `BarcodeSplitter` found last time, and by which rules."""

    rules: str
    digests: frozenset[int]


@seldom_collecting()
def match_whole_market(
    context: Context, products: Sequence[Product], deadline: datetime | None = None
) -> MatchingOutcome:
    """Bring the graph and every site's matches up to date. Each call keeps what it has done."""
    market = digest_of_market(context, products, MATCHED_TABLES)
    matching = _MarketMatching(context, products, deadline)
    try:
        matching.run()
    except MatchingCutShort:
        return MatchingOutcome(finished=False, failed_sites=tuple(matching.failed_sites))
    if not matching.failed_sites:
        _matched_file(context).write(_with_matchers_state(context, market))
    return MatchingOutcome(finished=True, failed_sites=tuple(matching.failed_sites))


def matches_are_current(context: Context, products: Sequence[Product]) -> bool:
    """Tell, without reading any offer, that nothing has changed since matching last ran to its end."""
    matched = _matched_file(context).read()
    if not matched:
        return False
    return matched == _with_matchers_state(context, digest_of_market(context, products, MATCHED_TABLES))


def _with_matchers_state(context: Context, market: str) -> str:
    return digest(market, rules_digest(), *matching_records(context).values())


def _matched_file(context: Context) -> KeptFile[str]:
    return KeptFile(context.files, file_names.MATCHED_MARKET, str)


class _MarketMatching:
    def __init__(self, context: Context, products: Sequence[Product], deadline: datetime | None) -> None:
        self._context = context
        self._products = products
        self._deadline = deadline
        self._writer = MatchWriter(context.store, self._out_of_time)
        self._our_gtins = {product.sku: product.gtin for product in products}
        self._ours = our_items(context, products)
        self._sites: list[SiteInputs] = []
        self.failed_sites: list[str] = []

    def run(self) -> None:
        self._load_sites()
        inputs_digest = self._digest_of_inputs()
        outdated = self._outdated_sites(inputs_digest)
        if not outdated:
            return
        self._mark_unfinished([inputs.site.key for inputs in outdated])

        shops = [inputs.shop for inputs in self._sites]
        market = MarketItems(ours=self._ours, shops=shops, threshold=self._context.settings.matching.threshold)
        stored_products = list(self._context.store.query(MARKET_PRODUCTS, MARKET))
        graph = self._tie_products(market, stored_products)
        found = self._run_matcher(market)
        matches = {inputs.site.key: self._matches_of_offers(inputs, found, graph) for inputs in self._sites}

        self._writer.write_products(self._with_offer_ids(graph.products), stored_products)
        missing = find_missing(market, graph, matches, self._context.today)
        KeptFile(self._context.files, file_names.MISSING_CANDIDATES, MissingProducts).write(missing)
        placer = None
        if any(shop.is_supplier for shop in shops):
            placer = SupplierPlacer(
                ours=self._ours,
                sites=self._sites,
                matches=matches,
                text_links=found.supplier_links,
                threshold=market.threshold,
            )
        for inputs in outdated:
            site = inputs.site.key
            self._writer.write_matches(inputs, matches[site])
            self._writer.write_partition(DETACHED_OFFERS, site, _detached_offers(inputs, graph.detached[site]))
            if placer and inputs.shop.is_supplier:
                self._writer.write_partition(SUPPLIER_PLACEMENTS, site, placer.placements(inputs))
            self._mark_finished(site, inputs_digest, found)

    def _load_sites(self) -> None:
        context = self._context
        market = load_market(context)
        ours = {item.key: item for item in self._ours}
        for site in matched_sites(context):
            try:
                link_given_pages(context, site, self._products)
                self._sites.append(load_site_inputs(context, site, ours=ours, market=market))
            except StoreUnavailable:
                raise
            except Exception as error:  # one site never stops the others
                log.warning("%s could not be matched: %r", site.name, error)
                self.failed_sites.append(site.name)
                self._mark_unfinished([site.key])

    def _digest_of_inputs(self) -> str:
        threshold = self._context.settings.matching.threshold
        site_digests = sorted(inputs.digest() for inputs in self._sites)
        return digest(rules_digest(), threshold, digest_of_items(self._ours), *site_digests)

    def _outdated_sites(self, inputs_digest: str) -> list[SiteInputs]:
        """List the sites whose matches were not made from this very market. The others count as matched today."""
        today = self._context.today
        records = matching_records(self._context)
        outdated = []
        for inputs in self._sites:
            record = records.get(inputs.site.key)
            if not record or record.inputs != inputs_digest:
                outdated.append(inputs)
            elif record.day != today:
                self._context.store.put(MATCHING, [replace(record, day=today)])
        return outdated

    def _mark_unfinished(self, sites: Sequence[str]) -> None:
        """Record that these sites' matches may be old or half written, which the morning then says."""
        self._context.store.put(MATCHING, [MatchingRecord(site=site, day=date.min, inputs="") for site in sites])

    def _mark_finished(self, site: str, inputs_digest: str, found: MarketMatches) -> None:
        record = MatchingRecord(
            site=site,
            day=self._context.today,
            inputs=inputs_digest,
            text_precision=found.text_precision,
            labelled_pairs=found.labelled_pairs,
        )
        self._context.store.put(MATCHING, [record])

    def _tie_products(self, market: MarketItems, stored: Sequence[MarketProduct]) -> ProductGraph:
        file = KeptFile(self._context.files, file_names.AGREEING_TITLES, _AgreeingTitles)
        kept = file.read()
        agreed_before = kept.digests if kept and kept.rules == rules_digest() else frozenset()
        splitter = BarcodeSplitter(agreed_before)
        graph = tie_products(market, stored, splitter)
        if splitter.agreeing != agreed_before:
            file.write(_AgreeingTitles(rules_digest(), frozenset(splitter.agreeing)))
        return graph

    def _run_matcher(self, market: MarketItems) -> MarketMatches:
        """Run the matcher on its earlier work, and keep its new work even if time runs out."""
        memory = self._load_memory()
        found = match_market(market, memory, self._out_of_time)
        if memory.changed:
            self._context.files.write(file_names.MATCHING_MEMORY, memory.to_bytes())
        if found is None:
            raise MatchingCutShort
        return found

    def _load_memory(self) -> MarketMemory:
        files = self._context.files
        content = files.read(file_names.MATCHING_MEMORY)
        if content:
            return MarketMemory.from_bytes(content)
        for folder in file_names.FOLDERS_OF_MATCHING_BY_SITE:
            for name in files.names(folder):
                files.delete(name)
        return MarketMemory()

    def _matches_of_offers(self, inputs: SiteInputs, found: MarketMatches, graph: ProductGraph) -> list[Match]:
        """Turn a site's matches of items into matches of offers. Of a case's and its unit's, the better one stays."""
        gtins = {**graph.detached[inputs.site.key], **inputs.listed_gtins}
        best: dict[tuple[str, str], Match] = {}
        for item_match in found.matches.get(inputs.site.key, ()):
            match = self._with_listed_barcodes(item_match, inputs.offer_id(item_match.offer_id), gtins)
            pair = (match.sku, match.offer_id)
            if pair not in best or _strength(match) > _strength(best[pair]):
                best[pair] = match
        return with_opinions(list(best.values()), inputs.opinions)

    def _with_listed_barcodes(self, match: Match, offer_id: str, gtins: Mapping[str, Gtin | None]) -> Match:
        """Note the barcodes as they are listed, so that a reader can tell whether the match still holds."""
        if offer_id in gtins:
            match = replace(match, offer_id=offer_id, offer_gtin=gtins[offer_id])
        our_gtin = self._our_gtins[match.sku]
        by_the_matcher = match.kind is MatchKind.IDENTICAL and match.method is not MatchMethod.PERSON
        if by_the_matcher and barcodes_conflict(our_gtin, match.offer_gtin):
            match = replace(match, our_gtin=our_gtin)
        return match

    def _with_offer_ids(self, products: Sequence[MarketProduct]) -> list[MarketProduct]:
        """Name a case by its own id where a product has the unit inside it."""
        sites = {inputs.site.key: inputs for inputs in self._sites}
        renamed = []
        for product in products:
            if product.other_offers:
                offers = {(site, sites[site].offer_id(key)) for site, key in product.other_offers}
                renamed.append(replace(product, other_offers=tuple(sorted(offers))))
            else:
                renamed.append(product)
        return renamed

    def _out_of_time(self) -> bool:
        return self._deadline is not None and self._context.clock.now() >= self._deadline


def _strength(match: Match) -> tuple[bool, bool, float]:
    return match.kind is MatchKind.IDENTICAL, match.method is MatchMethod.PERSON, match.score


def _detached_offers(inputs: SiteInputs, detached_items: Mapping[str, Gtin]) -> list[DetachedOffer]:
    """List the offers that are not their barcode's product. A case still is, if either it or its unit is."""
    attached_cases = {
        offer_id
        for unit_key, offer_id in inputs.offers_of_units.items()
        if unit_key not in detached_items or offer_id not in detached_items
    }
    return [
        DetachedOffer(inputs.site.key, key, gtin)
        for key, gtin in detached_items.items()
        if key not in inputs.offers_of_units and key not in attached_cases
    ]
