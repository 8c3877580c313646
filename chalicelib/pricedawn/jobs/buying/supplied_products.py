"""Work out, in the morning, each product's suppliers side by side and the cost that would win its loss."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pricedawn.compare.opportunities import is_long_gone
from pricedawn.compare.priority import units_at_stake, weight_of
from pricedawn.compare.renegotiation import Negotiator, needed_cost
from pricedawn.compare.side_by_side import cheapest_first, option_of
from pricedawn.compare.supplier_names import SupplierNames
from pricedawn.jobs.buying.product_suppliers import ProductSuppliers
from pricedawn.model.address import host_of
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.supplied_product import SuppliedProduct, SupplierOption
from pricedawn.model.supply import Supply


def supplier_names(gathered: ProductSuppliers) -> SupplierNames:
    sites = [supplier.site for supplier in gathered.suppliers.values()]
    names = {site.name for site in sites}
    aliases = gathered.context.settings.catalog.supplier_names
    spellings = {host_of(site.settings.url): site.name for site in sites if not site.settings.price_list}
    spellings |= {alias: name for alias, name in aliases.items() if name in names}
    spellings |= {name: name for name in names}
    return SupplierNames(spellings, (comparison.product for comparison in gathered.comparisons))


def our_supplied_products(
    gathered: ProductSuppliers, supplies_by_sku: Mapping[str, Sequence[Supply]], names: SupplierNames
) -> Iterator[SuppliedProduct]:
    """Yield each product of ours that a supplier lists, or that needs a lower cost."""
    settings = gathered.context.settings
    weight = weight_of([comparison.product for comparison in gathered.comparisons])
    terms = {supplier.site.name: supplier.supplier.terms for supplier in gathered.suppliers.values()}
    negotiator = Negotiator(market=gathered.market, terms=terms, names=names)
    for comparison in gathered.comparisons:
        product = comparison.product
        units = max(units_at_stake(product, weight), 0)
        min_margin = settings.pricing.policy_of(product, settings.shop.currency).min_margin
        needed = needed_cost(comparison, min_margin=min_margin, vat=product.vat_or(settings.shop.vat), units=units)
        current = names.site_called(product.supplier)
        options = cheapest_first(
            option_of(
                supply,
                sku=product.sku,
                usual_quantity=product.order_quantity,
                is_current=supply.supplier == current,
                by_text=gathered.match_with_ours(supply.offer, product.sku).method.rests_on_text,
            )
            for supply in supplies_by_sku.get(product.sku, ())
            if not is_long_gone(supply, gathered.market)
        )
        if not options and not needed:
            continue
        supplied = SuppliedProduct(
            title=product.title,
            options=options,
            sku=product.sku,
            gtin=product.gtin,
            our_cost=product.cost,
            usual_quantity=product.order_quantity,
            current_supplier=current or product.supplier,
            units_at_stake=units,
        )
        yield replace(supplied, needed=negotiator.with_requests(supplied, needed)) if needed else supplied


def new_supplied_product(row: Opportunity, supplies: Sequence[Supply]) -> SuppliedProduct:
    """Give the suppliers of a product that is worth adding."""

    def option(supply: Supply) -> SupplierOption:
        is_the_chosen_one = (supply.offer.site, supply.offer.external_id) == (row.supplier_site, row.offer_id)
        shares_barcode = bool(row.gtin) and supply.offer.gtin == row.gtin
        by_text = row.rests_on_text if is_the_chosen_one else not shares_barcode
        return option_of(supply, sku=None, usual_quantity=None, is_current=False, by_text=by_text)

    return SuppliedProduct(title=row.title, gtin=row.gtin, options=cheapest_first(map(option, supplies)))
