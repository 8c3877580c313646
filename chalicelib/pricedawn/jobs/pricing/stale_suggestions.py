"""Find the suggestions whose grounds have changed since the morning made them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

from pricedawn.compare.advice import margin_floor
from pricedawn.compare.quotes import make_quote
from pricedawn.compare.still_holds import match_holds, rival_facts
from pricedawn.jobs.context import Context
from pricedawn.jobs.history.trails import STORE_THREADS
from pricedawn.jobs.morning.equivalents import equivalents_of_site, with_equivalents
from pricedawn.jobs.morning.rivals import read_offers, rival_of
from pricedawn.jobs.pricing.market import load_market
from pricedawn.jobs.sites import Site, load_sites
from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Quote, Standing
from pricedawn.model.match import Match
from pricedawn.model.offer import Offer
from pricedawn.model.product import Product
from pricedawn.model.todo import Suggestion, TodoList
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key

LIST_IS_GOOD_FOR = timedelta(days=2)
"""After that, rivals that a suggestion does not follow may well have moved."""


def is_too_old(context: Context, todo_list: TodoList) -> bool:
    return abs(context.clock.now() - todo_list.made_at) > LIST_IS_GOOD_FOR


def stale_suggestions(
    context: Context, todo_list: TodoList, rows: Sequence[Suggestion], *, products: Mapping[str, Product]
) -> dict[str, Problem]:
    """Say, by SKU, why a row may no longer be followed. It reads these rows' offers, and compares nothing."""
    if is_too_old(context, todo_list):
        return {row.sku: Problem.of("todo.old_list") for row in rows}
    if todo_list.warning:
        return {row.sku: Problem.of("todo.withheld") for row in rows}
    stale = {}
    for row in rows:
        problem = _change_of_ours(context, row, products.get(row.sku))
        if problem:
            stale[row.sku] = problem
    unchanged = [row for row in rows if row.sku not in stale]
    quotes = dict(_quotes_now(context, unchanged, products))
    for row in unchanged:
        quote = quotes.get(row.sku)
        if not quote or quote.standing is not Standing.COUNTS:
            stale[row.sku] = Problem.of("todo.rival_does_not_count", rival=row.rival)
        elif rival_facts(quote, todo_list.currency) != row.rival_facts:
            stale[row.sku] = Problem.of("todo.rival_moved", rival=row.rival)
    return stale


def floor_now(context: Context, product: Product) -> Decimal | None:
    """Give the margin floor by the product's cost and the rules as they are now. With no cost there is none."""
    if not product.cost:
        return None
    shop = context.settings.shop
    min_margin = context.settings.pricing.policy_of(product, shop.currency).min_margin
    return margin_floor(product.cost, min_margin=min_margin, vat=product.vat_or(shop.vat), currency=shop.currency)


def _change_of_ours(context: Context, row: Suggestion, product: Product | None) -> Problem | None:
    if not product:
        return Problem.of("todo.product_gone")
    if product.price != row.our_price:
        return Problem.of("todo.our_price_changed")
    if (floor_now(context, product) or 0) > (row.floor or 0):
        return Problem.of("todo.floor_rose")
    return None


def _quotes_now(
    context: Context, rows: Sequence[Suggestion], products: Mapping[str, Product]
) -> Iterator[tuple[str, Quote]]:
    """Yield each row's SKU with the offer that it follows, as it is stored now. One that is unmatched is left out."""
    rows_by_site = defaultdict(list)
    for row in rows:
        rows_by_site[row.site].append(row)
    market = load_market(context)
    for site in load_sites(context):
        of_site = rows_by_site.get(site.key)
        if not of_site or site.settings.role != "competitor":
            continue
        rival = rival_of(context, site, market, last_rates={})
        for match, offer in _matched_offers(context, site, of_site, products):
            yield match.sku, make_quote(products[match.sku], match, offer, rival=rival)


def _matched_offers(
    context: Context, site: Site, rows: Sequence[Suggestion], products: Mapping[str, Product]
) -> Iterator[tuple[Match, Offer]]:
    """Yield those of the rows' offers that are still matched, or declared equivalent."""
    keys = [pair_key(row.offer_id, row.sku) for row in rows]
    stored = context.store.get_many(MATCHES, site.key, keys).values()
    decisions = context.store.get_many(DECISIONS, site.key, keys).values()
    declared = equivalents_of_site(context, site, products, decisions=decisions)
    with ThreadPoolExecutor(STORE_THREADS) as pool:
        offers = read_offers(context, site, {row.offer_id for row in rows}, pool=pool)
    followed = {(row.sku, row.offer_id) for row in rows}
    for match in with_equivalents(stored, declared.values(), products=products, offers=offers):
        offer = offers.get(match.offer_id)
        if not offer or (match.sku, match.offer_id) not in followed:
            continue
        if match_holds(match, our_gtin=products[match.sku].gtin, offer_gtin=offer.gtin):
            yield match, offer
