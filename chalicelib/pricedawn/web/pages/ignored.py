"""Rivals that don't count for a product or a brand."""

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.catalog.product_finder import ProductFinder
from pricedawn.jobs.review.overrides import ignore_rival, ignored_rivals, restore_rival
from pricedawn.report.rendering import clip
from pricedawn.text.names import name_key
from pricedawn.web.call import PageCall
from pricedawn.web.messages import Response

_CHOICES_A_PAGE = 100


def show(call: PageCall, problem: str | None = None) -> Response:
    products = load_catalog(call.context).products
    return call.page(
        "ignored.html",
        400 if problem else 200,
        problem=problem,
        rivals=[name for name, site in call.context.settings.sites.items() if site.role == "competitor"],
        products={product.sku: product for product in products},
        brands=sorted({name_key(product.brand): product.brand for product in products if product.brand}.items()),
        choices=call.slice(ignored_rivals(call.context), _CHOICES_A_PAGE),
    )


def act(call: PageCall) -> Response:
    context, form = call.context, call.form
    site, brand = form["site"], form["brand"].strip()
    if site not in context.settings.sites or bool(brand) == bool(form["product"]):
        return show(call, call.words("ignored.incomplete"))
    if form["do"] == "undo":
        restore_rival(context, site, sku=form["product"], brand=brand)
        return call.redirect("ignored", done="counted")
    products = load_catalog(context).products
    if brand and any(name_key(product.brand) == name_key(brand) for product in products):
        ignore_rival(context, site, brand=brand)
    elif not brand and (product := ProductFinder(products).find(form["product"])):
        ignore_rival(context, site, sku=product.sku)
    else:
        why = "ignored.no_brand" if brand else "refused.no_product"
        return show(call, call.words(why, text=clip(brand or form["product"])))
    return call.redirect("ignored", done="ignored")
