"""Turn what a page shows into offers, aliases and price points."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import fields
from datetime import date, datetime
from typing import Any

from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.health import SUSPICIOUS, health_counts_of, price_before
from pricedawn.jobs.offers.identity import KEPT_WHEN_MISSING, Known, alias_names, identify
from pricedawn.model.address import digest
from pricedawn.model.frozen import replace
from pricedawn.model.health import Alarm, HealthCount, HealthCounts
from pricedawn.model.offer import Alias, Description, Listing, Offer, Withdrawal
from pricedawn.model.page import PageState
from pricedawn.store.tables.offers import ALIASES, DESCRIPTIONS, OFFERS, PRICES
from pricedawn.store.tables.pages import PAGES

_LISTING_FIELDS = [field.name for field in fields(Listing)]


class OfferWriter:
    def __init__(self, context: Context, batch: Batch, signs: HealthCounts) -> None:
        self._context, self._batch = context, batch
        self.seen: Counter[str | None] = Counter()  # offers first seen today, by currency, since the last save
        self.may_have_twins = False  # an alias went from one offer to another
        self.signs = dict(signs)  # of the site's health, tonight
        self.change_announced = False  # pages that are read because they changed are no fair sample of the site

    def prepare(self, pages: Mapping[str, Sequence[Listing]]) -> None:
        """Read at once all that recording these pages will ask for."""
        names = (name for listings in pages.values() for own in alias_names(listings) for name in own.values())
        ids = {alias.external_id for alias in self._batch.read_ahead(ALIASES, names).values()}
        ids |= {each for page in self._batch.read_ahead(PAGES, pages).values() for each in page.offer_ids}
        offers = self._batch.read_ahead(OFFERS, filter(None, ids))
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
        listings = [listing for listing in listings if listing.identifiable]
        if not listings:
            return ()
        now, today = self._context.clock.now(), self._context.today
        known = self._known(page, listings, previous_ids, came_from, today)
        identities = identify(listings, replace(known, listed_variants=listed_variants) if listed_variants else known)
        self.may_have_twins |= any(to and known.aliases.get(name) for name, to in identities.changed_aliases.items())
        site = self._batch.site
        self._batch.put(ALIASES, (Alias(site, name, target) for name, target in identities.changed_aliases.items()))
        for listing, external_id in zip(listings, identities.ids, strict=True):
            old = known.offers.get(external_id)
            offer = _merged(listing, old, site=site, external_id=external_id, page=page, now=now, today=today)
            if listing.description and not (old and old.description_digest == offer.description_digest):
                self._batch.put(DESCRIPTIONS, [Description(site, external_id, listing.description)])
            self._see(offer, old)
        return tuple(identities.ids)

    def add_codes(self, offers: Sequence[Offer]) -> None:
        """Store offers that gained a barcode. It is no sighting of their prices."""
        names = {
            own["gtin"]: offer.external_id for offer, own in zip(offers, alias_names(offers), strict=True) if offer.gtin
        }
        taken = self._batch.get_many(ALIASES, names)
        self.may_have_twins |= any(alias.external_id != names[name] for name, alias in taken.items())
        self._batch.put(ALIASES, (Alias(self._batch.site, name, to) for name, to in names.items() if name not in taken))
        self._batch.put(OFFERS, offers)

    def can_confirm(self, page: str, ids: Sequence[str]) -> bool:
        """Whether "unchanged" would tell us this page's prices: not if another page has had the last word on them."""
        offers = self._batch.read_ahead(OFFERS, ids).values()  # whatever the answer, they are needed again
        return len(offers) == len(ids) and all(offer.page == page and not offer.withdrawn for offer in offers)

    def confirm(self, ids: Iterable[str]) -> None:
        """The shop says that nothing changed, which is a sighting like any other."""
        for offer in self._batch.get_many(OFFERS, ids).values():
            self._see(replace(offer, seen_at=self._context.clock.now()), offer)

    def withdraw(self, page: str, ids: Iterable[str], how: Withdrawal) -> int:
        """Withdraw those of the offers that no other page has taken over, and say how many they are."""
        offers = [offer for offer in self._batch.get_many(OFFERS, ids).values() if offer.page == page]
        self.withdraw_offers(offers, how)
        return len(offers)

    def withdraw_offers(self, offers: Iterable[Offer], how: Withdrawal) -> None:
        for offer in offers:
            if not offer.withdrawn:
                self._count({Alarm.OFFERS_VANISHED: SUSPICIOUS})
            if offer.withdrawn != how:
                self._batch.put(OFFERS, [replace(offer, withdrawn=how)])

    def _known(
        self, page: str, listings: Sequence[Listing], previous_ids: Sequence[str], came_from: Collection[str], day: date
    ) -> Known:
        names = (name for own in alias_names(listings) for name in own.values())
        aliases = {name: alias.external_id for name, alias in self._batch.get_many(ALIASES, names).items()}
        offers = self._batch.get_many(OFFERS, [*filter(None, aliases.values()), *previous_ids])
        others = self._batch.get_many(PAGES, {offer.page for offer in offers.values()} - {page, *came_from})
        return Known(
            page=page,
            aliases=aliases,
            offers=offers,
            previous_ids=previous_ids,
            live_pages={
                key
                for key, other in others.items()
                if other.read_on == day or (other.listed and other.state is not PageState.DROPPED)
            },
            day_start=self._context.settings.calendar.start_of(day),
        )

    def _see(self, offer: Offer, before: Offer | None) -> None:
        calendar = self._context.settings.calendar
        day = calendar.day_of(offer.seen_at)
        if not before or calendar.day_of(before.seen_at) != day:
            self.seen[offer.currency] += 1
            if before:
                self._count(health_counts_of(offer, before))
        self._batch.put(PRICES, [offer.point(day)])
        self._batch.put(OFFERS, [offer])

    def _count(self, signs: HealthCounts) -> None:
        for alarm, sign in signs.items():
            if sign.recovered or not self.change_announced:
                self.signs[alarm] = self.signs.get(alarm, HealthCount()) + sign


def _merged(
    listing: Listing, old: Offer | None, *, site: str, external_id: str, page: str, now: datetime, today: date
) -> Offer:
    values: dict[str, Any] = {name: getattr(listing, name) for name in _LISTING_FIELDS} | {"description": None}
    if old:
        values |= {name: values[name] or getattr(old, name) for name in KEPT_WHEN_MISSING}
    kept_digest = old.description_digest if old else None
    return Offer(
        **values,
        site=site,
        external_id=external_id,
        page=page,
        seen_at=now,
        first_seen=old.first_seen if old else today,
        description_digest=digest(listing.description) if listing.description else kept_digest,
        barcode_shown=bool(listing.gtin),
        price_before=price_before(listing, old) if old else None,
    )
