"""The merchant's catalogue for today."""

from dataclasses import replace

from pricedawn.catalog.products import read_catalog
from pricedawn.jobs.context import Context
from pricedawn.model.errors import UserError
from pricedawn.model.product import Catalog


def load_catalog(context: Context) -> Catalog:
    shop = context.settings.shop
    if (content := context.files.read(shop.catalog)) is None:
        raise UserError(f"{context.files.locate(shop.catalog)}: no such file. Check shop.catalog in the settings.")
    catalog = read_catalog(content, shop.catalog, shop.currency, now=context.clock.now())
    return replace(catalog, updated_at=context.files.modified_at(shop.catalog))


def replace_catalog(context: Context, file_name: str, content: bytes) -> Catalog:
    read_catalog(content, file_name, context.settings.shop.currency, now=context.clock.now())
    context.files.write(context.settings.shop.catalog, content)
    return load_catalog(context)
