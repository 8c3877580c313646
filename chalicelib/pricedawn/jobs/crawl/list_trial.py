"""The products of a list on trial wait apart from the offers, and become offers only if the list passes its check."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from pricedawn.jobs.crawl.listed_products import ReplyTally, record_products
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.platform import ListedProduct, ProductOnTrial
from pricedawn.store.table import ItemTooLarge
from pricedawn.store.tables.pages import PRODUCTS_ON_TRIAL, plan_of

_KEEP_FOR = timedelta(days=1)
_PRODUCTS_A_SAVE = 100


def keep_for_trial(visit: Visit, products: Sequence[ListedProduct]) -> ReplyTally:
    """Count one reply's products, and put them aside. One that is too large to keep is left to its page."""
    tally = ReplyTally()
    night = visit.night
    expires = visit.context.clock.now() + _KEEP_FOR
    waiting = []
    for place, product in enumerate(products, night.listed):
        tally.add(product)
        item = ProductOnTrial(site=visit.site.key, day=night.day, place=place, product=product, expires=expires)
        with suppress(ItemTooLarge):
            PRODUCTS_ON_TRIAL.encode(item)
            waiting.append(item)
    visit.check_lease()
    visit.context.store.put(PRODUCTS_ON_TRIAL, waiting)
    visit.night = replace(night, listed=night.listed + len(products))
    return tally


def record_after_trial(visit: Visit) -> None:
    """Store the offers of a list that has passed. If this is cut short, it goes on where it stopped."""
    store = visit.context.store
    partition = plan_of(visit.site.key, visit.night.day)
    listed = visit.night.listed
    waiting = store.query(PRODUCTS_ON_TRIAL, partition)
    while items := list(islice(waiting, _PRODUCTS_A_SAVE)):
        record_products(visit, [item.product for item in items])
        visit.night = replace(visit.night, listed=listed)  # they were counted as they came
        visit.offers.signs = {}  # a jump from the prices that the list lied about is no sign of a broken site
        visit.save()
        store.delete(PRODUCTS_ON_TRIAL, partition, [PRODUCTS_ON_TRIAL.key(item)[1] for item in items])
        visit.checkpoint()
