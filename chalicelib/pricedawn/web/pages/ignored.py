"""Rivals that don't count for a product or a brand."""

from werkzeug import Response

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.catalog.product_finder import ProductFinder
from pricedawn.jobs.review.overrides import ignore_rival, ignored_rivals, restore_rival
from pricedawn.jobs.sites import load_rival_sites, load_sites
from pricedawn.report.clipping import clip
from pricedawn.text.names import name_key
from pricedawn.web.call import PageCall

_CHOICES_PER_PAGE = 100


def show(call: PageCall, problem: str | None = None) -> Response:
    products = load_catalog(call.context).products
    brand_by_key = {name_key(product.brand): product.brand for product in products if product.brand}
    return call.page(
        "ignored.html",
        400 if problem else 200,
        problem=problem,
        rivals=[site.name for site in load_rival_sites(call.context)],
        products={product.sku: product for product in products},
        brands=sorted(brand_by_key.items()),
        choices=call.paginate(ignored_rivals(call.context), _CHOICES_PER_PAGE),
    )


def act(call: PageCall) -> Response:
    """Ignore a rival for either a product or a brand, or count it again."""
    site_name = call.field("site")
    brand = call.field("brand").strip()
    product = call.field("product")
    names_exactly_one = bool(brand) != bool(product)
    if site_name not in {site.name for site in load_sites(call.context)} or not names_exactly_one:
        return show(call, call.words("ignored.incomplete"))
    if call.field("do") == "undo":
        restore_rival(call.context, site_name, sku=product, brand=brand)
        return call.redirect("ignored", done="counted")
    if brand:
        return _ignore_for_brand(call, site_name, brand)
    return _ignore_for_product(call, site_name, product)


def _ignore_for_brand(call: PageCall, site_name: str, brand: str) -> Response:
    our_brands = {name_key(product.brand) for product in load_catalog(call.context).products}
    if name_key(brand) not in our_brands:
        return show(call, call.words("ignored.no_brand", text=clip(brand)))
    ignore_rival(call.context, site_name, brand=brand)
    return call.redirect("ignored", done="ignored")


def _ignore_for_product(call: PageCall, site_name: str, typed: str) -> Response:
    product = ProductFinder(load_catalog(call.context).products).find(typed)
    if not product:
        return show(call, call.words("refused.no_product", text=clip(typed)))
    ignore_rival(call.context, site_name, sku=product.sku)
    return call.redirect("ignored", done="ignored")
