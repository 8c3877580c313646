"""Say what became of each pasted URL."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from pricedawn.compare.still_holds import decision_in_force
from pricedawn.fetch.robots import Robots
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.paste_warnings import foreign_country_of
from pricedawn.jobs.review.pasted_matches import Landing, find_landings
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.address import origin_of
from pricedawn.model.offer import Offer
from pricedawn.model.page import PageState
from pricedawn.model.pasted import PastedState, PastedUrl
from pricedawn.model.product import Product
from pricedawn.model.review import Decision
from pricedawn.model.status import GONE_CAUSES
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import ROBOTS
from pricedawn.store.tables.web import PASTED_URLS

_RANKS = {state: rank for rank, state in enumerate(PastedState)}


@dataclass(frozen=True, kw_only=True)
class PastedStatus:
    pasted: PastedUrl
    site_name: str
    product: Product | None
    state: PastedState
    offers: list[Offer]  # those linked, or those to choose from


def pasted_statuses(context: Context, products: Sequence[Product]) -> list[PastedStatus]:
    """List every pasted URL with its state: those that need a person first, then the latest."""
    by_sku = {product.sku: product for product in products}
    found = [status for site in load_sites(context) for status in _statuses_of_site(context, site, by_sku)]
    return sorted(found, key=lambda status: (_RANKS[status.state], -status.pasted.pasted_at.timestamp()))


def _statuses_of_site(context: Context, site: Site, products: Mapping[str, Product]) -> Iterator[PastedStatus]:
    store = context.store
    pasted_urls = list(store.query(PASTED_URLS, site.key))
    if not pasted_urls:
        return
    pairs = [(offer_id, pasted.sku) for pasted in pasted_urls for offer_id in _offer_ids(pasted)]
    decisions = store.get_many(DECISIONS, site.key, {pair_key(offer_id, sku) for offer_id, sku in pairs})
    offers = store.get_many(OFFERS, site.key, {offer_id for offer_id, _ in pairs})
    landings = find_landings(context, site, [pasted.url for pasted in pasted_urls])
    robots_allow = _robots_check(context)
    for pasted in pasted_urls:
        shown: list[Offer] = []
        page_trouble = _trouble_with_page(landings.get(pasted.url))
        if pasted.sku not in products:
            state = PastedState.UNKNOWN_PRODUCT
        elif not robots_allow(pasted.url):
            state = PastedState.FORBIDDEN
        elif not _was_read(landings.get(pasted.url)) and foreign_country_of(context, site, pasted.url):
            state = PastedState.OTHER_COUNTRY
        elif page_trouble:
            state = page_trouble
        else:
            its_offers = [offers[offer_id] for offer_id in _offer_ids(pasted) if offer_id in offers]
            state, shown = _state_by_decisions(pasted.sku, its_offers, decisions)
        product = products.get(pasted.sku)
        yield PastedStatus(pasted=pasted, site_name=site.name, product=product, state=state, offers=shown)


def _was_read(landing: Landing | None) -> bool:
    return landing is not None and bool(landing.offers)


def _offer_ids(pasted: PastedUrl) -> tuple[str, ...]:
    return pasted.linked or pasted.candidates


def _state_by_decisions(
    sku: str, offers: Sequence[Offer], decisions: Mapping[str, Decision]
) -> tuple[PastedState, list[Offer]]:
    """Return the state of a URL whose page is in order, and the offers to show with it."""
    confirmed = []
    undecided = []
    for offer in offers:
        decision = decision_in_force(decisions.get(pair_key(offer.external_id, sku)), offer.gtin)
        if decision and decision.same:
            confirmed.append(offer)
        elif not decision and not offer.withdrawn:
            undecided.append(offer)
    if any(not offer.withdrawn for offer in confirmed):
        return PastedState.LINKED, confirmed
    if confirmed:
        return PastedState.GONE, []
    if undecided:
        return PastedState.TO_REVIEW, undecided
    if offers:
        return PastedState.REJECTED, []
    return PastedState.WAITING, []


def _trouble_with_page(landing: Landing | None) -> PastedState | None:
    """Say what went wrong when the crawl tried the page. None if nothing did, or if it has not tried yet."""
    if not landing:
        return None
    page = landing.page
    if page.failure in GONE_CAUSES:
        return PastedState.GONE
    if page.state not in (PageState.READ, PageState.IN_LIST) and page.failure != "no_offer":
        return PastedState.FAILING
    if not landing.offers:
        return PastedState.NO_OFFER
    return None


def _robots_check(context: Context) -> Callable[[str], bool]:
    """Return a test of URLs against the crawl's last copy of robots.txt. A forbidden page leaves no other trace."""

    @cache
    def rules(origin: str) -> Robots:
        file = context.store.get(ROBOTS, origin, "robots.txt")
        return Robots(file.text if file else "", context.settings.bot.name)

    return lambda url: rules(origin_of(url)).allows(url)
