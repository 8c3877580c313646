"""Tell whether work on the market would come out as it did last time, without reading the market."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from pricedawn import __version__
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.jobs.sites import load_sites
from pricedawn.model.product import Product
from pricedawn.store.table import Table
from pricedawn.store.versions import version_of


def digest_of_market(context: Context, products: Sequence[Product], tables: Iterable[Table[Any]]) -> str:
    """Digest the release, the day, the settings, the rates, the sites, the products, and these tables' versions."""
    inputs = (
        __version__,
        context.today,
        context.settings.model_dump(warnings=False),
        load_rates(context),
        [site.record for site in load_sites(context)],
        products,
        version_of(context.store, tables),
    )
    return hashlib.sha256(msgspec.json.encode(inputs, enc_hook=str)).hexdigest()
