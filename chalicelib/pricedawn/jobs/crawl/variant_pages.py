"""Choose the variants to ask for, where a product's page shows only one of them."""

from functools import cached_property

from pricedawn.discover.due import REREAD_DAYS
from pricedawn.discover.resemblance import Resemblance
from pricedawn.jobs.crawl.resemblance import load_resemblance
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.clock import is_recent
from pricedawn.model.frozen import replace
from pricedawn.model.page import Page, PlannedPage, page_key
from pricedawn.platforms.registry import description_of
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.pages import PAGES

LEAST_RESEMBLANCE = 0.4  # of a title to one of ours: about half of their telling words


class VariantPages:
    """Once read, a variant's page is a page like any other: due every night if it is compared, and else monthly."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.platform_has_them = description_of(visit.record.platform).read_variants is not None

    def to_read(self, page: Page, *, is_compared: bool) -> list[PlannedPage]:
        """List the page's variants that we lack and may ask for, if its product may be one of ours."""
        visit = self._visit
        urls = [url for url in page.variant_urls if self._is_lacking(url)]
        urls = [url for url in urls if visit.platform_client.filter.wants(url) and visit.client.allows(url)]
        if not urls or not (is_compared or self._resembles_ours(page)):
            return []
        return [PlannedPage(url, listed=False) for url in urls]

    def note_what_was_seen(self, page: Page) -> None:
        """Store how many of the page's variants have been read at their own addresses."""
        known = self._visit.batch.read_ahead(PAGES, map(page_key, page.variant_urls)).values()
        seen = sum(bool(variant.offer_ids or variant.is_gone) for variant in known)
        if seen != page.variants_seen:
            self._visit.batch.put(PAGES, [replace(page, variants_seen=seen)])

    def count_unseen(self) -> None:
        """Put in the site's record how many variants we have seen no price for."""
        visit = self._visit
        unseen = 0
        if self.platform_has_them:
            visit.save()
            unseen = self._stored_unseen()
        visit.record = replace(visit.record, unseen_variants=unseen)

    def _stored_unseen(self) -> int:
        """Add up the variants that each page lacks.

        A shop may list one product under several addresses. Where one of them led us to the variant that another
        shows, the other's are not counted again.
        """
        store = self._visit.context.store
        site = self._visit.site.key
        unseen = 0
        asked_keys: list[str] = []
        missing_by_offer = {}
        for page in store.query(PAGES, site):
            if page.variants_seen:
                unseen += page.variants_missing
                asked_keys += map(page_key, page.variant_urls)
            elif page.variants_missing:
                missing_by_offer[page.offer_ids[0]] = page.variants_missing
        asked = store.get_many(PAGES, site, asked_keys).values() if missing_by_offer else ()
        reached = {offer_id for page in asked for offer_id in page.offer_ids}
        return unseen + sum(missing for offer_id, missing in missing_by_offer.items() if offer_id not in reached)

    def _is_lacking(self, url: str) -> bool:
        """Tell whether we hold no offer from this variant's address, and have not tried it lately."""
        known = self._visit.batch.get(PAGES, page_key(url))
        if not known:
            return True
        days_to_wait = REREAD_DAYS.start if known.is_gone else 1
        if is_recent(known.tried_on, self._visit.night.day, days=days_to_wait):
            return False
        # The product's own page takes over the offer while it shows that variant, and then lets it go.
        offers = self._visit.batch.get_many(OFFERS, known.offer_ids).values()
        return all(offer.withdrawn for offer in offers)

    def _resembles_ours(self, page: Page) -> bool:
        if self._visit.site.settings.role == "own":
            return True
        offers = self._visit.batch.read_ahead(OFFERS, page.offer_ids).values()
        names = [f"{offer.brand or ''} {offer.title}" for offer in offers] + [offer.title or "" for offer in offers]
        return any(self._resemblance.of_title(name) >= LEAST_RESEMBLANCE for name in names)

    @cached_property
    def _resemblance(self) -> Resemblance:
        return load_resemblance(self._visit.context)
