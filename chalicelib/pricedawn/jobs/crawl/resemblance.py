"""The catalogue, as far as the crawl needs it: to ask first for what looks like ours."""

import logging
from collections.abc import Container

from pricedawn.discover.resemblance import Resemblance
from pricedawn.jobs.context import Context
from pricedawn.language.errors import UserError

log = logging.getLogger(__name__)


def load_resemblance(context: Context, without_skus: Container[str] = ()) -> Resemblance:
    """Give what orders addresses by how much they resemble our products. With no catalogue, none does.

    This reads the catalogue, so call it only with something to order.
    """
    from pricedawn.jobs.catalog.loading import load_catalog  # slow to import, and most shards never need it

    try:
        products = load_catalog(context).products
    except (UserError, OSError) as error:  # the report says what is wrong with it
        log.debug("Crawling with no catalogue: %s", error)
        return Resemblance(())
    return Resemblance(
        f"{product.brand or ''} {product.title} {product.mpn or ''}"
        for product in products
        if product.sku not in without_skus
    )
