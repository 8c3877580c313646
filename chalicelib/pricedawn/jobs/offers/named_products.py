"""Match the rows of a file of rivals' prices that name our SKU. That is a yes, which an editor can overrule."""

from collections.abc import Iterable, Mapping

from pricedawn.catalog.rival_list import RivalPrice
from pricedawn.compare.still_holds import barcodes_conflict, decision_in_force
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.offers.likeness import have_similar_titles
from pricedawn.jobs.review.decisions import confirm_from_file, undo
from pricedawn.jobs.sites import Site
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.offer import Listing, Offer
from pricedawn.model.product import CatalogProblem, Product
from pricedawn.store.protocol import StoreUnavailable
from pricedawn.store.tables.matches import DECISIONS


def our_products(context: Context) -> dict[str, Product]:
    """Give the catalogue by SKU, or nothing while it can't be read. Its own step of the night names the cause."""
    try:
        return {product.sku: product for product in load_catalog(context).products}
    except StoreUnavailable:
        raise
    except UserError:
        return {}


def product_named_by(row: RivalPrice, products: Mapping[str, Product]) -> Product | None:
    """Give our product that the row names, unless their barcodes differ.

    A column headed just "SKU" may hold the rival's codes. It names ours only in a row whose title is like ours, or
    that has none.
    """
    product = products.get(row.our_sku or row.sku or "")
    if not product or barcodes_conflict(product.gtin, row.gtin):
        return None
    if row.our_sku or have_similar_titles(row, Listing(url="", title=product.title)):
        return product
    return None


def unknown_skus(rows: Iterable[RivalPrice], products: Mapping[str, Product]) -> list[CatalogProblem]:
    """Name the rows whose "our SKU" matches nothing, each listing once. They may still be matched as any offer is."""
    latest = {row.variant_id: row for row in rows}
    return [
        CatalogProblem(
            file=row.from_file or "", row=row.row, cause=Problem.of("rival_list.unknown_sku", sku=row.our_sku)
        )
        for row in latest.values()
        if products and row.our_sku and row.our_sku not in products
    ]


def link_named_products(
    context: Context,
    site: Site,
    rows: Mapping[str, RivalPrice],
    *,
    offers: Mapping[str, Offer],
    products: Mapping[str, Product],
) -> None:
    """Confirm the pairs that the rows name, and take back those that they no longer do. Both are by external id."""
    if not products:
        return
    named = {}
    for offer_id, row in rows.items():
        product = product_named_by(row, products)
        if product:
            named[offer_id] = product.sku
    answered = set()
    for decision in list(context.store.query(DECISIONS, site.key)):
        offer_id = decision.offer_id
        if offer_id not in rows:
            continue
        if decision.from_file and named.get(offer_id) != decision.sku:
            undo(context, site, offer_id, decision.sku)
        elif decision_in_force(decision, offers[offer_id].gtin):
            answered.add((offer_id, decision.sku))
    pairs = [(offers[offer_id], sku) for offer_id, sku in named.items() if (offer_id, sku) not in answered]
    confirm_from_file(context, pairs)
