"""Find what an editor should know about pasted URLs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pricedawn.discover.countries import CountryMark, bare_codes_are_countries, mark_in_address
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.kept_lists import kept_if_slow
from pricedawn.jobs.review.pasted_matches import find_landings
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.model.access import Pair
from pricedawn.model.match import Match, MatchKind
from pricedawn.model.offer import Availability, Offer
from pricedawn.model.page import page_key
from pricedawn.model.pasted import PastedUrl, PasteRisk
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.web import PASTED_URLS


@dataclass(frozen=True)
class PasteWarning:
    risk: PasteRisk
    pasted: PastedUrl
    subject: str  # the other product's SKU, the other listing's title, or the country's code
    other_match: Pair | None = None  # the match to reject, if the pasted URL is the right one


def warnings_about_linked_urls(context: Context) -> list[PasteWarning]:
    """List the matches that compete with a pasted URL's own. A new page shows these only after it has been read."""

    def find() -> list[PasteWarning]:
        found: list[PasteWarning] = []
        for site in load_sites(context):
            linked = [pasted for pasted in context.store.query(PASTED_URLS, site.key) if pasted.linked]
            found += [warning for warning in warnings_about(context, site, linked) if warning.other_match]
        return found

    return kept_if_slow(context, "paste-warnings", kind=PasteWarning, find=find)


def warnings_about(context: Context, site: Site, pasted_urls: Sequence[PastedUrl]) -> Iterator[PasteWarning]:
    """Yield the warnings about these URLs of one site."""
    if not pasted_urls:
        return
    matches = [match for match in context.store.query(MATCHES, site.key) if match.kind is MatchKind.IDENTICAL]
    skus_by_offer = defaultdict(list)
    for match in matches:
        skus_by_offer[match.offer_id].append(match.sku)
    on_sale = _offers_on_sale(context, site, matches, skus={pasted.sku for pasted in pasted_urls})
    landings = find_landings(context, site, [pasted.url for pasted in pasted_urls])
    for pasted in pasted_urls:
        country = foreign_country_of(context, site, pasted.url)
        if country:
            yield PasteWarning(PasteRisk.OTHER_COUNTRY, pasted, country)
        offers = landings[pasted.url].offers if pasted.url in landings else []
        meant = [offer for offer in offers if not pasted.linked or offer.external_id in pasted.linked]
        if pasted.linked or len(meant) == 1:  # among variants that nobody has chosen from, any may be another's
            owners = {sku: offer.external_id for offer in meant for sku in skus_by_offer[offer.external_id]}
            for sku in sorted(owners.keys() - {pasted.sku}):
                yield PasteWarning(PasteRisk.OTHER_PRODUCT, pasted, sku, other_match=Pair(site.key, owners[sku], sku))
        yield from _other_listing(pasted, meant, on_sale[pasted.sku])


def foreign_country_of(context: Context, site: Site, url: str) -> str | None:
    """Give the country that an address names, if it is not the one whose prices we want from this site."""
    shop = context.settings.shop
    mark = mark_in_address(url)
    if not mark or not shop.home_country or mark.country == shop.home_country or mark_in_address(site.settings.url):
        return None
    if mark.bare:  # "/es/" may be a language
        ours = CountryMark(shop.home_country, bare=True)
        if mark.country.lower() == shop.language or not bare_codes_are_countries([mark, ours]):
            return None
    return mark.country


def _offers_on_sale(
    context: Context, site: Site, matches: Sequence[Match], *, skus: set[str]
) -> defaultdict[str, list[Offer]]:
    """Give, by SKU, the site's matched offers that are on sale at a price."""
    wanted = [match for match in matches if match.sku in skus]
    offers = context.store.get_many(OFFERS, site.key, {match.offer_id for match in wanted})
    on_sale = defaultdict(list)
    for match in wanted:
        offer = offers.get(match.offer_id)
        if offer and _is_on_sale(offer):
            on_sale[match.sku].append(offer)
    return on_sale


def _is_on_sale(offer: Offer) -> bool:
    return bool(offer.price) and not offer.withdrawn and offer.availability is not Availability.OUT_OF_STOCK


def _other_listing(pasted: PastedUrl, meant: Sequence[Offer], matched: Sequence[Offer]) -> Iterator[PasteWarning]:
    """Warn of the rival's cheapest matched listing, unless the pasted one is known to cost no more."""
    others = [offer for offer in matched if offer not in meant and page_key(offer.url) != page_key(pasted.url)]
    if not others:
        return
    cheapest = min(others, key=lambda offer: offer.price or 0)
    if not any(_is_on_sale(offer) and (offer.price or 0) <= (cheapest.price or 0) for offer in meant):
        other_match = Pair(pasted.site, cheapest.external_id, pasted.sku)
        yield PasteWarning(PasteRisk.OTHER_LISTING, pasted, cheapest.title or cheapest.url, other_match=other_match)
