"""Whether a listing is another product that took an offer's place."""

from pricedawn.model.offer import Listing, Offer
from pricedawn.text.tokens import squash


def is_successor(listing: Listing, offer: Offer) -> bool:
    """Whether the listing is another product in the offer's place. It must inherit no barcode, match or decision."""
    if listing.gtin and listing.gtin == offer.gtin:
        return False
    brand = squash(listing.brand or "")
    old_brand = squash(offer.brand or "")
    if brand not in old_brand and old_brand not in brand and not _title_has(offer, brand):
        return True
    if not listing.title:
        return False
    earlier_titles = filter(None, (offer.title, offer.fuller_title))
    return not all(_is_a_rewording(title, listing.title) for title in earlier_titles)


def _title_has(offer: Offer, brand: str) -> bool:
    """Whether the title already named the brand, while the brand's field had something else, such as the shop."""
    return brand in squash(offer.title or "")


def fuller_title(listing: Listing, old: Offer) -> str | None:
    """Give an earlier title that said more than the listing's, so that "50 ml" can't become "100 ml" in two steps."""
    earlier = old.fuller_title or old.title
    if not earlier or not listing.title or earlier == listing.title:
        return old.fuller_title if not listing.title else None
    if len(earlier) > len(listing.title) and _is_a_rewording(earlier, listing.title):
        return earlier
    return None


def _is_a_rewording(old_title: str, new_title: str) -> bool:
    if old_title == new_title:
        return True
    # Titles seldom change, so a fetcher loads the word lists only when one has.
    from pricedawn.jobs.offers.rewording import name_the_same_product

    return name_the_same_product(old_title, new_title)
