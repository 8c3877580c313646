"""Keep a page's nightly reading in its offer, which is written anyway, so that the page's own row need not be.

This is done for a page with one offer, when nothing but its dates and validators has changed.
"""

from pricedawn.model.frozen import replace
from pricedawn.model.offer import PageRead
from pricedawn.model.page import Page, PageState, Validators


def sole_offer_id(page: Page) -> str | None:
    """Give the id of the offer that may hold this page's last reading."""
    if page.state is PageState.READ and len(page.offer_ids) == 1:
        return page.offer_ids[0]
    return None


def with_last_read(row: Page, read: PageRead | None) -> Page:
    """Bring a page's stored row up to date. A reading that was made over another version of the row is not used."""
    if read and read.row_tried_on == row.tried_on:
        return _after(row, read)
    if read and read.day > row.tried_on:  # as after a copy: the row's validators are of an older page than the offer
        return replace(row, validators=None)
    return row


def read_that_gives(page: Page, row: Page) -> PageRead | None:
    """Give the reading that makes this page of its stored row, or None if more has changed than one can say."""
    if page.tried_on <= row.tried_on:
        return None
    validators = page.validators or Validators()
    read = PageRead(
        row_tried_on=row.tried_on,
        day=page.tried_on,
        read_in_full_on=page.read_in_full_on,
        etag=validators.etag,
        last_modified=validators.last_modified,
    )
    return read if _after(row, read) == page else None


def _after(row: Page, read: PageRead) -> Page:
    validators = None
    if read.etag or read.last_modified:
        validators = Validators(read.etag, read.last_modified)
    return replace(
        row, tried_on=read.day, read_on=read.day, read_in_full_on=read.read_in_full_on, validators=validators
    )
