"""Say of a rival's sale that is on today how far along it is, where that rival's sales have a usual length."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pricedawn.compare.price_runs import known_runs
from pricedawn.compare.sale_lengths import Sale, sale_length, sales_in
from pricedawn.model.habits import RunningSale
from pricedawn.model.market_history import OfferHistory, ProductHistory, RivalStep
from pricedawn.model.period import Period

OfferOfProduct = tuple[str, str, str]  # our SKU, the site's key and the offer's id


def running_sales(
    products: Iterable[ProductHistory], past: Period, todays_steps: Mapping[OfferOfProduct, RivalStep]
) -> dict[OfferOfProduct, RunningSale]:
    """Learn the lengths from the past, which ends yesterday, and place those offers of which we have today's step."""
    first = past.first.toordinal()
    sales: dict[str, Counter[Sale]] = defaultdict(Counter)  # by site
    on_today = {}
    for history in products:
        for offer in history.offers:
            if len(offer.steps) > 1:
                for sale in sales_in(known_runs(offer.steps, past.last)):
                    if sale.first >= first:
                        sales[offer.site][sale] += 1
            key = (history.product.sku, offer.site, offer.offer_id)
            if key in todays_steps and (current := _sale_on(offer, todays_steps[key])):
                on_today[key] = current
    usual_days = {
        (site, announced): sale_length(its_sales, announced=announced).usual_days
        for site, its_sales in sales.items()
        for announced in (True, False)
    }
    running = {}
    for key, sale in on_today.items():
        _, site, _ = key
        usual = usual_days.get((site, sale.announced))
        # A price that has held for far longer than the rival's sales do is simply its price.
        if usual and sale.days < 2 * usual:
            running[key] = RunningSale(day=sale.days + 1, usual_days=usual, announced=sale.announced)
    return running


def _sale_on(offer: OfferHistory, today: RivalStep) -> Sale | None:
    for sale in sales_in(known_runs([*offer.steps, today], today.day)):
        if not sale.ended and sale.first + sale.days == today.day.toordinal():
            return sale
    return None
