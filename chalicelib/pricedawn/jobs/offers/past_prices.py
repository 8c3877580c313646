"""Add prices from before our time to the history of offers that we know. No stored price is ever replaced."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from pricedawn.catalog.rival_list import RivalList, RivalPrice
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.offer_history import offer_history
from pricedawn.jobs.offers.identity import alias_names
from pricedawn.jobs.offers.likeness import differ, have_similar_titles
from pricedawn.jobs.offers.named_products import our_products, product_named_by
from pricedawn.jobs.offers.row_identity import identify_rows
from pricedawn.jobs.offers.spells import filed_up_to, to_file
from pricedawn.jobs.sites import Site, load_rival_sites
from pricedawn.language.problem import Problem
from pricedawn.model.address import host_of
from pricedawn.model.clock import Calendar
from pricedawn.model.match import MatchKind
from pricedawn.model.offer import Availability, Offer
from pricedawn.model.price_spells import PriceSpell, by_day, run_together, sighting_of, stored_form
from pricedawn.model.product import CatalogProblem, Product
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import ALIASES, FILED_SPELLS, OFFERS
from pricedawn.text.names import name_key


@dataclass
class PastPrices:
    """What became of a file's rows."""

    added: int = 0
    already_held: int = 0
    problems: list[CatalogProblem] = field(default_factory=list)


def spell_of_row(row: RivalPrice, calendar: Calendar) -> PriceSpell:
    return sighting_of(row, row.seen_at, calendar.day_of(row.seen_at))


def with_earlier_history(offer: Offer, first_day: date) -> Offer:
    """Mark an offer that gained past prices, from that day on, so that the morning reads its history again."""
    return replace(offer, first_seen=min(offer.first_seen, first_day), merges=offer.merges + 1)


def import_past_prices(context: Context, found: RivalList, site: Site | None = None) -> PastPrices:
    """Store the rows under the sites that they name, or all under `site`. It is safe to repeat."""
    outcome = PastPrices(problems=list(found.problems))
    sites = load_rival_sites(context)
    histories: dict[str, dict[str | None, list[RivalPrice]]] = defaultdict(lambda: defaultdict(list))
    for row in found.prices:
        if not row.price and row.availability is Availability.UNKNOWN:
            continue  # two rows contradict each other, and an empty point would keep the corrected one out
        its_site = site or _site_named_by(row, sites)
        if its_site:
            histories[its_site.key][row.variant_id].append(row)
        else:
            outcome.problems.append(_problem_of(row, Problem.of("rival_list.unknown_rival", name=row.rival)))
    products = our_products(context)
    for each in sites:
        if each.key in histories:
            _import_site(context, each, histories[each.key], products=products, outcome=outcome)
    outcome.problems.sort(key=lambda problem: problem.row or 0)
    return outcome


def _site_named_by(row: RivalPrice, sites: Sequence[Site]) -> Site | None:
    """Find the site by its name or its host. A row that names no rival goes by the host of its address."""
    name = name_key(row.rival)
    for site in sites:
        if name == name_key(site.name):
            return site
    host = _bare_host(row.rival if "." in row.rival else row.url)
    at_host = [site for site in sites if host and host == _bare_host(site.settings.url)]
    return at_host[0] if len(at_host) == 1 else None


def _bare_host(address: str) -> str:
    return host_of(address if "//" in address else f"//{address}")


def _import_site(
    context: Context,
    site: Site,
    histories: Mapping[str | None, Sequence[RivalPrice]],
    *,
    products: Mapping[str, Product],
    outcome: PastPrices,
) -> None:
    finder = _OfferFinder(context, site, products, rows=[history[-1] for history in histories.values()])
    for history in histories.values():
        offer = finder.offer_of(history[-1])
        if offer:
            added = _add_history(context, offer, history)
            outcome.added += added
            outcome.already_held += len(history) - added
        else:
            cause = Problem.of("rival_list.unknown_offer", site=site.name, rows=len(history))
            outcome.problems.append(_problem_of(history[-1], cause))


def _add_history(context: Context, offer: Offer, history: Sequence[RivalPrice]) -> int:
    """File the days that the offer lacks. They are never held in the offer, which a crawl may be writing."""
    store = context.store
    days_held = by_day(offer_history(store, offer))
    days = [spell_of_row(row, context.settings.calendar) for row in history]
    new_days = [spell for spell in days if spell.first_day not in days_held]
    store.put(FILED_SPELLS, to_file(offer, [stored_form(spell) for spell in run_together(new_days)]))

    def marked(stored: Offer | None) -> Offer:
        return filed_up_to(with_earlier_history(stored or offer, days[0].first_day), days[-1].last_day)

    is_marked = offer.first_seen <= days[0].first_day and days[-1].last_day <= (offer.filed_through or date.min)
    if new_days or not is_marked:  # the second, after an import that was cut short
        store.update(OFFERS, offer.site, offer.external_id, marked)
    return len(new_days)


def _problem_of(row: RivalPrice, cause: Problem) -> CatalogProblem:
    return CatalogProblem(file=row.from_file or "", row=row.row, cause=cause)


class _OfferFinder:
    """Finds the stored offer that a row speaks of: by its codes or address, or else as the one match of our SKU."""

    def __init__(self, context: Context, site: Site, products: Mapping[str, Product], rows: list[RivalPrice]) -> None:
        self._context = context
        self._site = site
        self._products = products
        self._matched: dict[str, list[str]] = defaultdict(list)  # offers' ids, by our SKU
        for match in context.store.query(MATCHES, site.key):
            if match.kind is MatchKind.IDENTICAL:
                self._matched[match.sku].append(match.offer_id)
        self._listed: dict[str | None, str] = {}  # offers' ids, by the key of a row
        if site.settings.price_list:  # its offers have no aliases
            stored = {offer.external_id: offer for offer in context.store.query(OFFERS, site.key)}
            identified = identify_rows(rows, stored, context.clock.now())
            self._listed = {row.variant_id: offer_id for offer_id, row in identified.items()}

    def offer_of(self, row: RivalPrice) -> Offer | None:
        for offer_id in self._candidates(row):
            offer = self._context.store.get(OFFERS, self._site.key, offer_id)
            if offer and not differ(row, offer, "gtin"):
                return offer
        return None

    def _candidates(self, row: RivalPrice) -> Iterator[str]:
        store = self._context.store
        if row.variant_id in self._listed:
            yield self._listed[row.variant_id]
        (names,) = alias_names([row])
        for kind in ("gtin", "url", "sku"):
            alias = store.get(ALIASES, self._site.key, names[kind]) if getattr(row, kind) else None
            if alias and alias.external_id and (kind != "sku" or self._has_like_title(row, alias.external_id)):
                yield alias.external_id
        product = product_named_by(row, self._products)
        if product and len(self._matched[product.sku]) == 1:
            yield self._matched[product.sku][0]

    def _has_like_title(self, row: RivalPrice, offer_id: str) -> bool:
        """Check a row that was found by its SKU, which may be ours and equal the rival's by chance."""
        offer = self._context.store.get(OFFERS, self._site.key, offer_id)
        return offer is not None and bool(row.title) and have_similar_titles(row, offer)
