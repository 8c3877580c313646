"""What follows a check of a watchlist's prices: its alerts are queued and sent."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.report import compare_catalog
from pricedawn.jobs.watch.alert_delivery import AlertRun, deliver_alerts
from pricedawn.jobs.watch.alert_queue import queue_alerts
from pricedawn.jobs.watch.outbox import channels_of
from pricedawn.model.product import Catalog
from pricedawn.settings.watch import Watchlist


def raise_alerts(
    context: Context, catalog: Catalog, watchlists: Sequence[Watchlist], *, deadline: datetime | None = None
) -> AlertRun:
    """Compare the stored prices, queue the watchlists' news, and send all that is due. It is safe to repeat."""
    with_channels = [watchlist for watchlist in watchlists if channels_of(watchlist)]
    products = [product for product in catalog.products if any(each.may_pick(product) for each in with_channels)]
    queued = 0
    if products:
        comparisons = compare_catalog(context, replace(catalog, products=tuple(products)))
        sites = site_statuses(context)
        queued = sum(queue_alerts(context, watchlist, comparisons, sites) for watchlist in with_channels)
    return replace(deliver_alerts(context, deadline=deadline), queued=queued)
