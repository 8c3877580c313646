"""A product behind a password is no offer. A public list may have it all the same, and only its page tells."""

from dataclasses import replace
from datetime import date, timedelta

from pricedawn.jobs.crawl.platform_client import BEHIND_PASSWORD
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.offer import Withdrawal
from pricedawn.model.page import Page, page_key
from pricedawn.store.tables.pages import PAGES

_LOOK_AGAIN_AFTER = timedelta(days=6)


def lock_product(visit: Visit, url: str) -> None:
    """Withdraw the product's offers, and mark its page, so that the list does not bring them back."""
    page = visit.batch.get(PAGES, page_key(url))
    if page:
        visit.offers.withdraw(page.key, page.offer_ids, Withdrawal.GONE)
        visit.batch.put(PAGES, [replace(page, failure=BEHIND_PASSWORD, read_on=visit.night.day, barcodes_asked=None)])


def is_locked(page: Page) -> bool:
    """Say whether the page asked for a password on the day of its `read_on`."""
    return page.failure == BEHIND_PASSWORD


def may_have_opened(page: Page, day: date) -> bool:
    """Say whether the page was locked long enough ago to be worth another look."""
    locked_lately = page.read_on and page.read_on <= day < page.read_on + _LOOK_AGAIN_AFTER
    return not locked_lately
