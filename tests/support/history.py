"""Write and read offers' history as the product does."""

from pricedawn.jobs.history.offer_history import daily_prices
from pricedawn.jobs.offers.spells import with_history_of, with_sighting
from pricedawn.store.tables.offers import FILED_SPELLS, OFFERS


def store_sighting(context, offer):
    """Store the offer as seen at its `seen_at`, after what the store has of it."""
    stored = context.store.get(OFFERS, offer.site, offer.external_id)
    offer, filed = with_sighting(with_history_of(offer, stored) if stored else offer, context.settings.calendar)
    context.store.put(FILED_SPELLS, filed)
    context.store.put(OFFERS, [offer])
    return offer


def points_of(store, offer):
    return list(daily_prices(store, store.get(OFFERS, offer.site, offer.external_id)))


def all_points(store):
    return [point for offer in store.scan(OFFERS) for point in daily_prices(store, offer)]
