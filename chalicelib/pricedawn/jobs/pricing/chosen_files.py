"""Make price files of what was approved, or of some rows of the to-do list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.approving import Choice, check_choices
from pricedawn.jobs.pricing.ledger import prices_approved_in, prices_of
from pricedawn.jobs.pricing.outdated_approvals import outdated_approvals
from pricedawn.jobs.pricing.todo_list import Todo, load_todo
from pricedawn.language.problem import Problem
from pricedawn.model.ledger import ApprovedPrice, Batch
from pricedawn.model.product import Product
from pricedawn.model.todo import Suggestion, View
from pricedawn.report.message import dated_name
from pricedawn.report.price_files import NAMES, LeftOut, PriceFiles, files_for


def files_of_batch(context: Context, batch: Batch) -> PriceFiles:
    """Give a batch's files. Of one that was taken back, only the undo files are given."""
    prices = prices_of(context, batch)
    products = _products_by_sku(context)
    if not batch.undo:
        return _files_without_outdated(context, prices, products)
    files = _files_of_approved(context, prices, products)
    return replace(files, contents=_undo_files(files))


def files_of_rows(context: Context, todo: Todo, view: View, rows: Sequence[Suggestion]) -> PriceFiles:
    """Give the files of one view's rows. A suggestion that could not be approved now is left out."""
    if view is View.APPROVED:
        prices = prices_approved_in(context, todo.answers, [row.sku for row in rows])
        return _files_without_outdated(context, prices, _products_by_sku(context))
    checked = check_choices(context, todo, [Choice(sku=row.sku) for row in rows])
    new_prices = {entry.choice.sku: entry.price for entry in checked if entry.price}
    stale = [LeftOut(entry.row.sku, entry.row.title, entry.refusal) for entry in checked if entry.row and entry.refusal]
    files = files_for(
        load_catalog(context).products, new_prices, todo.list.currency, shop_vat=context.settings.shop.vat
    )
    return _with_left_out(files, stale)


def _products_by_sku(context: Context) -> dict[str, Product]:
    return {product.sku: product for product in load_catalog(context).products}


def _undo_files(files: PriceFiles) -> dict[str, bytes]:
    return {key: file for key, file in files.contents.items() if key.startswith("undo")}


def _files_without_outdated(
    context: Context, prices: Sequence[ApprovedPrice], products: Mapping[str, Product]
) -> PriceFiles:
    """Leave out the new prices whose approval is out of date. The undo files keep them: they may have been imported."""
    whole = _files_of_approved(context, prices, products)
    todo = load_todo(context)
    outdated = outdated_approvals(context, todo, prices, products) if todo else {}
    if not outdated:
        return whole
    current = _files_of_approved(context, [price for price in prices if price.sku not in outdated], products)
    left_out = [LeftOut(price.sku, price.title, outdated[price.sku]) for price in prices if price.sku in outdated]
    files = _with_left_out(current, left_out)
    return replace(files, contents=files.contents | _undo_files(whole), carries_stock=whole.carries_stock)


def _files_of_approved(context: Context, prices: Sequence[ApprovedPrice], catalog: Mapping[str, Product]) -> PriceFiles:
    """Make files whose undo has the ledger's old prices, even when the catalogue shows the new ones by now."""
    products = dict(catalog)
    new_prices = {}
    left_out = []
    for price in prices:
        product = products.get(price.sku)
        if not product:
            left_out.append(LeftOut(price.sku, price.title, Problem.of("todo.product_gone")))
        elif product.price not in (price.old_price, price.new_price):
            left_out.append(LeftOut(price.sku, price.title, Problem.of("todo.our_price_changed")))
        else:
            products[price.sku] = _as_when_approved(product, price)
            new_prices[price.sku] = price.new_price
    shop = context.settings.shop
    files = files_for(list(products.values()), new_prices, shop.currency, shop_vat=shop.vat)
    return _with_left_out(files, left_out)


def _as_when_approved(product: Product, approved: ApprovedPrice) -> Product:
    """Give the product its old price. Once the catalogue shows the new one, its figures without VAT are new too."""
    if product.price == approved.old_price:
        return product
    row = product.shop_row
    if row and row.net_price and approved.shop_row:
        row = replace(row, net_price=approved.shop_row.net_price or row.net_price)
    return replace(product, price=approved.old_price, net_price=None, shop_row=row)


def _with_left_out(files: PriceFiles, more: Sequence[LeftOut]) -> PriceFiles:
    contents = files.contents if files.changed else {}
    rows = (*more, *files.left_out_rows)
    return replace(files, contents=contents, left_out_rows=rows)


def file_name(key: str, *, day: date, batch_id: str | None = None) -> str:
    """Name one of the files, by its key in `PriceFiles.contents`."""
    if batch_id:
        return NAMES[key].replace("suggested", "approved").replace(".", f"-{batch_id}.")
    return dated_name(NAMES[key], day)
