"""What became of each pasted URL."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from pricedawn.compare.still_holds import decision_in_force
from pricedawn.fetch.robots import Robots
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.pasted_matches import Landing, landings
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.address import origin_of
from pricedawn.model.offer import Offer
from pricedawn.model.page import PageState
from pricedawn.model.pasted import PastedState, PastedUrl
from pricedawn.model.product import Product
from pricedawn.store.tables.matches import DECISIONS, pair_key
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import ROBOTS
from pricedawn.store.tables.web import PASTED_URLS

_GONE = ("http_404", "http_410", "not_found")
_RANKS = {state: rank for rank, state in enumerate(PastedState)}


@dataclass(frozen=True, kw_only=True)
class PastedStatus:
    pasted: PastedUrl
    site_name: str
    product: Product | None
    state: PastedState
    offers: list[Offer]  # those linked, or those to choose from


def pasted_statuses(context: Context, products: Sequence[Product]) -> list[PastedStatus]:
    """Those that need a person first, then the latest."""
    by_sku = {product.sku: product for product in products}
    found = [status for site in load_sites(context) for status in _statuses(context, site, by_sku)]
    return sorted(found, key=lambda status: (_RANKS[status.state], -status.pasted.pasted_at.timestamp()))


def _statuses(context: Context, site: Site, products: Mapping[str, Product]) -> Iterator[PastedStatus]:
    store = context.store
    if not (pasted := list(store.query(PASTED_URLS, site.key))):
        return
    pairs = [(offer_id, item.sku) for item in pasted for offer_id in item.linked or item.candidates]
    decisions = store.get_many(DECISIONS, site.key, {pair_key(*pair) for pair in pairs})
    offers = store.get_many(OFFERS, site.key, {offer_id for offer_id, _ in pairs})
    found, allowed = landings(context, site, [item.url for item in pasted]), _robots_check(context)
    for item in pasted:
        own = [offers[offer_id] for offer_id in item.linked or item.candidates if offer_id in offers]
        answers = [
            (offer, decision_in_force(decisions.get(pair_key(offer.external_id, item.sku)), offer.gtin))
            for offer in own
        ]
        confirmed = [offer for offer, decision in answers if decision and decision.same]
        undecided = [offer for offer, decision in answers if not decision and not offer.withdrawn]
        if item.sku not in products:
            state = PastedState.UNKNOWN_PRODUCT
        elif trouble := _trouble(found.get(item.url), allowed(item.url)):
            state = trouble
        elif confirmed:
            state = PastedState.GONE if all(offer.withdrawn for offer in confirmed) else PastedState.LINKED
        else:
            state = PastedState.TO_REVIEW if undecided else PastedState.REJECTED if own else PastedState.WAITING
        shown = {PastedState.LINKED: confirmed, PastedState.TO_REVIEW: undecided}.get(state, [])
        yield PastedStatus(pasted=item, site_name=site.name, product=products.get(item.sku), state=state, offers=shown)


def _trouble(landing: Landing | None, allowed: bool) -> PastedState | None:
    if not allowed:
        return PastedState.FORBIDDEN
    if not landing:
        return None
    if landing.page.failure in _GONE:
        return PastedState.GONE
    if landing.page.state not in (PageState.READ, PageState.IN_LIST) and landing.page.failure != "no_offer":
        return PastedState.FAILING
    return None if landing.offers else PastedState.NO_OFFER


def _robots_check(context: Context) -> Callable[[str], bool]:
    """By the crawl's last copy of robots.txt: a page that it forbids is never tried, and so leaves no other trace."""

    @cache
    def rules(origin: str) -> Robots:
        file = context.store.get(ROBOTS, origin, "robots.txt")
        return Robots(file.text if file else "", context.settings.bot.name)

    return lambda url: rules(origin_of(url)).allows(url)
