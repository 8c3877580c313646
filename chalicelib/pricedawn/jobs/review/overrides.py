"""Record editors' choices about whose prices count. The next comparison obeys them."""

from decimal import Decimal

from pricedawn.jobs.context import Context
from pricedawn.jobs.sites import find_site, load_sites
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.override import ClearedDoubt, IgnoredRival
from pricedawn.store.tables.offers import OFFERS
from pricedawn.store.tables.overrides import CLEARED_DOUBTS, IGNORED_RIVALS


def ignore_rival(context: Context, site_name: str, *, sku: str | None = None, brand: str | None = None) -> None:
    """Stop counting a rival's prices for one product, or for one brand."""
    context.store.put(IGNORED_RIVALS, [_ignored_rival(context, site_name, sku=sku, brand=brand)])


def restore_rival(context: Context, site_name: str, *, sku: str | None = None, brand: str | None = None) -> None:
    """Undo `ignore_rival`."""
    site, key = IGNORED_RIVALS.key(_ignored_rival(context, site_name, sku=sku, brand=brand))
    context.store.delete(IGNORED_RIVALS, site, [key])


def clear_doubt(context: Context, site_name: str, external_id: str, *, price: Decimal | None = None) -> None:
    """Vouch for an offer's price. Pass the one that the person saw, in its own currency, as it may have changed."""
    _record_check(context, site_name, external_id, price=price, wrong=False)


def mark_wrong(context: Context, site_name: str, external_id: str, *, price: Decimal | None = None) -> None:
    """Say that an offer's price was misread. It counts for nothing until it moves, even if its doubts are lifted."""
    _record_check(context, site_name, external_id, price=price, wrong=True)


def _record_check(context: Context, site_name: str, external_id: str, *, price: Decimal | None, wrong: bool) -> None:
    site = find_site(context, site_name).key
    offer = context.store.get(OFFERS, site, external_id)
    if not offer or not offer.price:
        raise UserError(Problem.of("review.no_price_to_clear", site_name=site_name, offer_id=external_id))
    if price is not None and price != offer.price:
        raise UserError(Problem.of("review.price_changed", site_name=site_name, now=offer.price, seen=price))
    cleared = ClearedDoubt(
        site=site,
        external_id=external_id,
        price=offer.price,
        currency=offer.currency,
        price_moves=offer.price_moves,
        day=context.settings.calendar.day_of(offer.seen_at),
        wrong=wrong,
    )
    context.store.put(CLEARED_DOUBTS, [cleared])


def restore_doubt(context: Context, site_name: str, external_id: str) -> None:
    """Undo `clear_doubt` or `mark_wrong`."""
    context.store.delete(CLEARED_DOUBTS, find_site(context, site_name).key, [external_id])


def ignored_rivals(context: Context) -> list[tuple[str, IgnoredRival]]:
    """List the choices to ignore a rival, each with its site's name."""
    return [(site.name, item) for site in load_sites(context) for item in context.store.query(IGNORED_RIVALS, site.key)]


def cleared_doubts(context: Context) -> list[tuple[str, ClearedDoubt]]:
    """List the prices that someone vouched for or marked as wrong, each with its site's name."""
    return [(site.name, item) for site in load_sites(context) for item in context.store.query(CLEARED_DOUBTS, site.key)]


def _ignored_rival(context: Context, site_name: str, *, sku: str | None, brand: str | None) -> IgnoredRival:
    brand = (brand or "").strip()
    if bool(sku) == bool(brand):
        raise UserError(Problem.of("review.product_or_brand"))
    return IgnoredRival(site=find_site(context, site_name).key, sku=sku or None, brand=brand or None)
