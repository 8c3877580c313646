"""One product, by SKU or by barcode, with every shop's offer."""

from collections.abc import Collection

from pricedawn.jobs.matching.products import offers_of_product, product_with_barcode, product_with_sku
from pricedawn.jobs.morning.latest_result import ResultFilter
from pricedawn.jobs.offers.health import hold_on, with_site_doubt
from pricedawn.jobs.sites import load_sites
from pricedawn.model.comparison import Comparison, Standing
from pricedawn.model.graph import MarketProduct
from pricedawn.report.comparison_records import COMPARISON_COLUMNS, comparison_record
from pricedawn.report.csv_table import Record
from pricedawn.report.offer_records import offer_record, quote_record
from pricedawn.text.barcodes import parse_gtin
from pricedawn.web.api.call import ApiCall
from pricedawn.web.api.errors import ApiError

_NO_PRODUCT = "This key opens no such product."  # the same whether or not another key would


def by_sku(call: ApiCall, sku: str) -> Record:
    found = call.result.with_sku(sku, ResultFilter(watchlist=call.grant.watchlist))
    if not found:
        raise ApiError("not_found", _NO_PRODUCT)
    return {"as_of": call.result.made_at, "product": _product_record(call, found)}


def by_barcode(call: ApiCall, text: str) -> Record:
    """Give our products with the barcode. If we have none, a key for every product gets the shops' offers of it."""
    barcode = parse_gtin(text)
    if not barcode:
        raise ApiError("bad_request", "This is no barcode: its length or its check digit is wrong.")
    ours = call.result.with_barcode(barcode, ResultFilter(watchlist=call.grant.watchlist))
    offers = []
    if not ours and not call.grant.watchlist:
        roles = ("competitor", "supplier") if call.grant.show_costs else ("competitor",)
        offers = _stored_offers(call, product_with_barcode(call.context.store, barcode), roles)
    if not ours and not offers:
        raise ApiError("not_found", _NO_PRODUCT)
    products = [_product_record(call, found) for found in ours]
    return {"as_of": call.result.made_at, "gtin": barcode, "products": products, "offers": offers}


def _product_record(call: ApiCall, comparison: Comparison) -> Record:
    """An offer that is merely similar is left out, since a program would take its price for this product's."""
    comparison = call.visible(comparison)
    fields = comparison_record(comparison, call.words)
    record = {column: fields[column] for column in call.visible_columns(COMPARISON_COLUMNS)}
    quotes = [quote for quote in comparison.quotes if quote.standing is not Standing.SIMILAR]
    record["offers"] = [quote_record(quote, comparison.currency) for quote in quotes]
    if call.grant.show_costs:
        product = comparison.product
        in_market = product_with_sku(call.context.store, product.sku)
        if not in_market and product.gtin:
            in_market = product_with_barcode(call.context.store, product.gtin)
        record["supplier_offers"] = _stored_offers(call, in_market, ("supplier",))
    return record


def _stored_offers(call: ApiCall, product: MarketProduct | None, roles: Collection[str]) -> list[Record]:
    """List the product's offers at sites with these roles, as the store has them now."""
    sites = {site.key: site for site in load_sites(call.context) if site.settings.role in roles}
    if not product or not sites:
        return []
    records = []
    for offer in offers_of_product(call.context, product):
        site = sites.get(offer.site)
        if site:
            hold = hold_on(site.record, call.context.today)
            records.append(offer_record(with_site_doubt(offer, hold), site.name) | {"role": site.settings.role})
    return records
