"""The one writer of offers, for pages, platforms' lists and price lists. It also counts a site's health."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import fields
from datetime import date, datetime
from typing import Any

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.health import SUSPICIOUS, health_counts_of, price_before
from pricedawn.jobs.offers.identity import KEPT_WHEN_MISSING, PageMemory, alias_names, derived_id, identify
from pricedawn.jobs.offers.spells import with_history_of, with_sighting
from pricedawn.jobs.offers.successors import fuller_title
from pricedawn.model.address import digest
from pricedawn.model.frozen import replace
from pricedawn.model.health import Alarm, HealthCount, HealthCounts
from pricedawn.model.offer import Alias, Description, Listing, Offer, PriceSource, Withdrawal
from pricedawn.model.page import Page, PageState
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, FILED_SPELLS, OFFERS
from pricedawn.store.tables.pages import PAGES
from pricedawn.text.address_marks import without_marks

PRICE_LIST_PAGE = "price-list"  # every offer names the page that showed it
_LISTING_FIELDS = [field.name for field in fields(Listing) if field.name != "description"]


class OfferWriter:
    """Puts one site's offers, aliases and history into a batch, which the caller saves."""

    def __init__(self, context: Context, batch: Batch, signs: HealthCounts, *, keeps_tags: bool = False) -> None:
        self._keeps_tags = keeps_tags
        self._context = context
        self._batch = batch
        self.seen: Counter[str | None] = Counter()  # offers first seen today, by currency, since the last save
        self.may_have_twins = False  # an alias went from one offer to another, so the two may be duplicates
        self.signs = dict(signs)  # tonight's counts of the site's health
        self.change_announced = False  # pages that are read because they changed are no fair sample of the site

    def prepare(self, pages: Mapping[str, Sequence[Listing]]) -> None:
        """Read at once all that recording these pages will ask for."""
        names = [name for listings in pages.values() for name in _all_alias_names(listings)]
        ids = {alias.external_id for alias in self._batch.read_ahead(ALIASES, names).values() if alias.external_id}
        known_pages = self._batch.read_ahead(PAGES, pages)
        for page in known_pages.values():
            ids.update(page.offer_ids)
        for key in pages.keys() - known_pages.keys():  # `record` asks whether each new id is one that returns
            ids.update(derived_id(listing, key, place) for place, listing in enumerate(pages[key]))
        offers = self._batch.read_ahead(OFFERS, ids)
        self._batch.read_ahead(PAGES, (offer.page for offer in offers.values()))

    def record(
        self,
        page: str,
        listings: Sequence[Listing],
        previous_ids: Sequence[str],
        came_from: Collection[str] = (),
        listed_variants: Set[str] = frozenset(),
    ) -> tuple[str, ...]:
        """Store a page's listings and give their ids. `came_from` are the pages that redirected to it."""
        listings = [_at_clean_address(listing) for listing in listings if listing.identifiable]
        if not listings:
            return ()
        now = self._context.clock.now()
        today = self._context.settings.calendar.day_of(now)
        memory = self._recall(
            page, listings, previous_ids=previous_ids, came_from=came_from, listed_variants=listed_variants, day=today
        )
        identities = identify(listings, memory)
        for name, target in identities.changed_aliases.items():
            self._batch.put(ALIASES, [Alias(self._batch.site, name, target)])
            if target and memory.aliases.get(name):
                self.may_have_twins = True
        # An id is derived from its listing, so a product that comes back may get its old one with no alias's help.
        returning = self._batch.get_many(OFFERS, set(identities.ids) - memory.offers.keys())
        for listing, external_id in zip(listings, identities.ids, strict=True):
            old = memory.offers.get(external_id)
            offer = self._offer_from(listing, old, external_id=external_id, page=page, now=now, today=today)
            if external_id in returning:
                offer = with_history_of(offer, returning[external_id])
            already_stored = old and old.description_digest == offer.description_digest
            if listing.description and not already_stored:
                self._batch.put(DESCRIPTIONS, [Description(offer.site, external_id, listing.description)])
            self._record_sighting(offer, old)
        return tuple(identities.ids)

    def identify_again(self, page: str, listings: Sequence[Listing], previous_ids: Sequence[str]) -> dict[str, Listing]:
        """Give a page's listings by the ids that `record` would give them, and store nothing."""
        listings = [_at_clean_address(listing) for listing in listings if listing.identifiable]
        memory = self._recall(
            page, listings, previous_ids=previous_ids, came_from=(), listed_variants=set(), day=self._context.today
        )
        return dict(zip(identify(listings, memory).ids, listings, strict=True))

    def record_again(self, old: Offer, listing: Listing) -> Offer:
        """Store a later sighting on the same day, and count its health. Its description waits for the night."""
        now = self._context.clock.now()
        today = self._context.settings.calendar.day_of(now)
        listing = replace(listing, description=None)
        offer = self._offer_from(listing, old, external_id=old.external_id, page=old.page, now=now, today=today)
        if isinstance(listing, Offer):  # a stored offer with a new price, whose barcode may be only remembered
            offer = replace(offer, barcode_shown=listing.barcode_shown)
        self._count_health(health_counts_of(offer, old))
        self.put(offer)
        return offer

    def check_rows(
        self,
        page: str,
        rows: Mapping[str, Listing],
        stored: Mapping[str, Offer],
        *,
        seen_at: Mapping[str, datetime] | None = None,
    ) -> list[Offer]:
        """Count the health of a price list's rows, by external id. Give the offers that `put` must still store.

        Every row counts, even on a second reading of one day, since that is another version of the list.
        `seen_at` gives the time of each row, where that is not now.
        """
        now = self._context.clock.now()
        today = self._context.settings.calendar.day_of(now)
        day_start = self._context.settings.calendar.start_of(today)
        unsaved = []
        for external_id, row in rows.items():
            old = stored.get(external_id)
            row_time = seen_at[external_id] if seen_at else now
            offer = self._offer_from(row, old, external_id=external_id, page=page, now=row_time, today=today)
            if old:
                self._count_health(health_counts_of(offer, old))
            stored_today = old and day_start <= old.seen_at <= now and replace(old, seen_at=now) == offer
            if not stored_today:
                unsaved.append(offer)
        return unsaved

    def put(self, offer: Offer) -> None:
        """Store an offer whose health was counted, and add its sighting to its history."""
        recorded = with_sighting(offer, self._context.settings.calendar)
        self._batch.put(FILED_SPELLS, recorded.filed)
        self._batch.put(OFFERS, [recorded.offer])

    def add_codes(self, offers: Sequence[Offer]) -> None:
        """Store offers that gained a barcode. It is no sighting of their prices."""
        targets = {}
        for offer, aliases in zip(offers, alias_names(offers), strict=True):
            if offer.gtin:
                targets[aliases["gtin"]] = offer.external_id
        taken = self._batch.get_many(ALIASES, targets)
        for name, target in targets.items():
            if name not in taken:
                self._batch.put(ALIASES, [Alias(self._batch.site, name, target)])
            elif taken[name].external_id != target:
                self.may_have_twins = True
        self._batch.put(OFFERS, offers)

    def can_confirm(self, page: str, ids: Sequence[str]) -> bool:
        """Whether an "unchanged" from this page would confirm these offers: not if another page showed them since."""
        offers = self._batch.read_ahead(OFFERS, ids).values()  # whatever the answer, they are needed again
        return len(offers) == len(ids) and all(offer.page == page and not offer.withdrawn for offer in offers)

    def confirm(self, ids: Iterable[str]) -> None:
        """Record a sighting of offers of which the shop says that nothing changed."""
        for offer in self._batch.get_many(OFFERS, ids).values():
            first_seen = min(offer.first_seen, self._context.today)
            confirmed = replace(offer, seen_at=self._context.clock.now(), first_seen=first_seen)
            self._record_sighting(confirmed, offer)

    def withdraw(self, page: str, ids: Iterable[str], how: Withdrawal) -> int:
        """Withdraw those of the offers that no other page has taken over, and say how many they are."""
        offers = [offer for offer in self._batch.get_many(OFFERS, ids).values() if offer.page == page]
        self.withdraw_offers(offers, how)
        return len(offers)

    def withdraw_offers(self, offers: Iterable[Offer], how: Withdrawal) -> None:
        for offer in offers:
            if not offer.withdrawn:
                self._count_health({Alarm.OFFERS_VANISHED: SUSPICIOUS})
            if offer.withdrawn != how:
                self._batch.put(OFFERS, [replace(offer, withdrawn=how)])

    def _recall(
        self,
        page: str,
        listings: Sequence[Listing],
        *,
        previous_ids: Sequence[str],
        came_from: Collection[str],
        listed_variants: Set[str],
        day: date,
    ) -> PageMemory:
        names = _all_alias_names(listings)
        aliases: dict[str, str | None]
        if not listed_variants and self._shows_the_same_offer(page, listings, previous_ids):
            aliases = dict.fromkeys(names, previous_ids[0])
        else:
            aliases = {name: alias.external_id for name, alias in self._batch.get_many(ALIASES, names).items()}
        offers = self._batch.get_many(OFFERS, [*filter(None, aliases.values()), *previous_ids])
        other_keys = {offer.page for offer in offers.values()} - {page, *came_from}
        other_pages = self._batch.get_many(PAGES, other_keys)
        return PageMemory(
            page=page,
            aliases=aliases,
            offers=offers,
            previous_ids=previous_ids,
            live_pages={key for key, other in other_pages.items() if _is_live(other, day)},
            day_start=self._context.settings.calendar.start_of(day),
            listed_variants=listed_variants,
        )

    def _shows_the_same_offer(self, page: str, listings: Sequence[Listing], previous_ids: Sequence[str]) -> bool:
        """Whether the page's one listing has the title and aliases of its one offer, so that none need be looked up."""
        if len(listings) != 1 or len(previous_ids) != 1:
            return False
        offer = self._batch.read_ahead(OFFERS, previous_ids).get(previous_ids[0])
        if not offer or offer.page != page or offer.withdrawn:
            return False
        listing = listings[0]
        is_alike = (listing.title, listing.seller, listing.currency) == (offer.title, offer.seller, offer.currency)
        return is_alike and alias_names(listings) == alias_names([offer])

    def _offer_from(
        self, listing: Listing, old: Offer | None, *, external_id: str, page: str, now: datetime, today: date
    ) -> Offer:
        """Make the offer as it stands now, with what it keeps from its last sighting."""
        values: dict[str, Any] = {name: getattr(listing, name) for name in _LISTING_FIELDS}
        values["first_seen"] = today
        if not self._keeps_tags:
            values["tags"] = ()
        elif old and listing.price_source is not PriceSource.API:  # a page shows none
            values["tags"] = old.tags
        if old:
            for name in KEPT_WHEN_MISSING:
                values[name] = values[name] or getattr(old, name)
            values["first_seen"] = min(old.first_seen, today)  # a wrong clock may have put it in the future
            values["merges"] = old.merges
            values["page_read"] = old.page_read if old.page == page else None
            values["spells"] = old.spells
            values["filed_through"] = old.filed_through
            values["fuller_title"] = fuller_title(listing, old)
            values["description_digest"] = old.description_digest
            values["price_before"] = price_before(listing, old)
            has_moved = (values["price"], values["currency"]) != (old.price, old.currency)
            values["price_moves"] = old.price_moves + has_moved
        if listing.description:
            values["description_digest"] = digest(listing.description)
        return Offer(
            **values,
            site=self._batch.site,
            external_id=external_id,
            page=page,
            seen_at=now,
            barcode_shown=bool(listing.gtin),
        )

    def _record_sighting(self, offer: Offer, old: Offer | None) -> None:
        """Store the offer. Several pages may show it, so only its first sighting of the day is counted."""
        calendar = self._context.settings.calendar
        if not old or calendar.day_of(old.seen_at) != calendar.day_of(offer.seen_at):
            self.seen[offer.currency] += 1
            if old:
                self._count_health(health_counts_of(offer, old))
        self.put(offer)

    def _count_health(self, counts: HealthCounts) -> None:
        for alarm, count in counts.items():
            if count.recovered or not self.change_announced:
                self.signs[alarm] = self.signs.get(alarm, HealthCount()) + count


def _at_clean_address(listing: Listing) -> Listing:
    """Take session ids and tracking marks out of the address, which may be the page's canonical link."""
    url = without_marks(listing.url)
    if url == listing.url:
        return listing
    return replace(listing, url=url)


def _all_alias_names(listings: Sequence[Listing]) -> list[str]:
    return [name for aliases in alias_names(listings) for name in aliases.values()]


def _is_live(page: Page, day: date) -> bool:
    return page.read_on == day or (page.listed and page.state is not PageState.DROPPED)
