"""Editors' choices about whose prices count. Sites go by name. The next comparison obeys them."""

from decimal import Decimal

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import find_site, load_sites
from pricedawn.language.errors import UserError
from pricedawn.model.override import ClearedDoubt, IgnoredRival
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS


def ignore_rival(context: Context, site: str, *, sku: str | None = None, brand: str | None = None) -> None:
    context.store.put(IGNORED_RIVALS, [_choice(context, site, sku, brand)])


def restore_rival(context: Context, site: str, *, sku: str | None = None, brand: str | None = None) -> None:
    partition, sort = IGNORED_RIVALS.key(_choice(context, site, sku, brand))
    context.store.delete(IGNORED_RIVALS, partition, [sort])


def clear_doubt(context: Context, site: str, external_id: str, *, price: Decimal | None = None) -> None:
    """Vouch for an offer's price. Pass the one that the person saw, in its own currency, lest it changed since."""
    key = find_site(context, site).key
    offer = context.store.get(OFFERS, key, external_id)
    if not offer or not offer.price:
        raise UserError(f'{site} has no price for the offer "{external_id}", so there is no doubt to clear.')
    if price is not None and price != offer.price:
        raise UserError(f"{site} now asks {offer.price}, not {price}. Check its page again.")
    cleared = ClearedDoubt(site=key, external_id=external_id, price=offer.price, currency=offer.currency)
    context.store.put(CLEARED_DOUBTS, [cleared])


def restore_doubt(context: Context, site: str, external_id: str) -> None:
    context.store.delete(CLEARED_DOUBTS, find_site(context, site).key, [external_id])


def ignored_rivals(context: Context) -> list[tuple[str, IgnoredRival]]:
    """Each with its site's name."""
    return [(site.name, item) for site in load_sites(context) for item in context.store.query(IGNORED_RIVALS, site.key)]


def cleared_doubts(context: Context) -> list[tuple[str, ClearedDoubt]]:
    """Each with its site's name."""
    return [(site.name, item) for site in load_sites(context) for item in context.store.query(CLEARED_DOUBTS, site.key)]


def _choice(context: Context, site: str, sku: str | None, brand: str | None) -> IgnoredRival:
    brand = brand and brand.strip()
    if bool(sku) == bool(brand):
        raise UserError("Name either a product or a brand to ignore the rival for.")
    return IgnoredRival(site=find_site(context, site).key, sku=sku or None, brand=brand or None)
