"""Bring a site's cards into its plan: new cards are new pages, and tonight's may stand in for compared pages."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace
from datetime import date

from pricedawn.discover import cards, due
from pricedawn.discover.card_addresses import cards_by_page
from pricedawn.jobs.crawl.known_categories import known_categories
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.cards import CardClaim
from pricedawn.model.category import Card
from pricedawn.model.offer import Offer
from pricedawn.model.page import Page, PlannedPage, SitemapEntry, page_key
from pricedawn.store.tables.offers import OFFERS

_MAX_CHECKS_OF_CARDS = 200  # pages; more would hold up the confirmations, and leave prices time to move


class SiteCards:
    """The cards of a site's known category pages, by the page that each leads to."""

    def __init__(self, visit: Visit, in_sitemaps: Mapping[str, SitemapEntry], known_pages: Set[str]) -> None:
        self._visit = visit
        every_card: list[Card] = []
        tonights: set[Card] = set()
        for known in known_categories(visit):
            every_card += known.cards
            if known.read_on == visit.night.day:
                tonights.update(known.cards)
        by_page = cards_by_page(every_card, in_sitemaps, known_pages)
        self.unlisted = {
            key: SitemapEntry(found[0].url, title=found[0].title)
            for key, found in by_page.items()
            if key not in in_sitemaps
        }
        self.are_mostly_unlisted = 2 * len(self.unlisted) > len(by_page)
        self._claims: dict[str, CardClaim] = {}
        for key, found in by_page.items():
            claims = [cards.claim_of(card) for card in found if card in tonights]
            if claims and claims[0] and _say_the_same(claims):
                self._claims[key] = claims[0]

    def apply_to(self, plan: Sequence[PlannedPage], frontier: due.Frontier) -> list[PlannedPage]:
        """Give the plan with tonight's cards on its compared pages, and note in the night how many have one.

        First come those that are read in spite of their card, since they show whether the cards can be believed.
        Then come those that a card may confirm, the longest unread first: the first few are read as a check.
        """
        visit = self._visit
        day = visit.night.day
        if not self._claims or visit.record.earlier_hold or not cards.are_believed(visit.record.card_trust, day):
            return list(plan)
        with_cards = [page for key, page in frontier.pages.items() if key in self._claims and key in frontier.watched]
        offers = confirmable_offers(visit, [page for page in with_cards if page.rereads == frontier.rereads])
        to_check: list[PlannedPage] = []
        by_card = []
        others = []
        for planned in plan:
            key = page_key(planned.url)
            if key not in offers:
                others.append(planned)
                continue
            page = frontier.pages[key]
            claim = self._claims[key]
            has_changed = due.moved(page, planned.lastmod, frontier.lastmod_floor)
            if not has_changed and cards.may_stand_in(claim, page, offers[key], day):
                by_card.append(replace(planned, card=claim, by_card=True))
            elif len(to_check) < _MAX_CHECKS_OF_CARDS:
                to_check.append(replace(planned, card=claim))
            else:
                others.append(planned)
        by_card.sort(key=lambda planned: frontier.pages[page_key(planned.url)].read_in_full_on or date.min)
        visit.night = replace(visit.night, cards=replace(visit.night.cards, shown=len(offers)))
        return [*to_check, *by_card, *others]


def confirmable_offers(visit: Visit, pages: Collection[Page]) -> dict[str, Offer]:
    """Give the offer of each of these pages that a card could confirm, by page key."""
    ids = {page.offer_ids[0] for page in pages if page.offer_ids}
    stored = visit.context.store.get_many(OFFERS, visit.site.key, ids)
    counted = visit.context.settings.pricing.count
    offers = {}
    for page in pages:
        offer = cards.confirmable_offer(page, [stored[each] for each in page.offer_ids if each in stored], counted)
        if offer:
            offers[page.key] = offer
    return offers


def _say_the_same(claims: Sequence[CardClaim | None]) -> bool:
    """Tell whether a product's cards, on several pages, agree on all but its title."""
    return len({claim and replace(claim, title_digest=None) for claim in claims}) == 1
