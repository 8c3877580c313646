"""The one reader of an offer's history."""

from datetime import date

from pricedawn.model.frozen import replace
from pricedawn.model.offer import Offer
from pricedawn.model.price_spells import PriceSpell, run_together, spell_of
from pricedawn.store.protocol import Store
from pricedawn.store.tables.offers import PRICES, history_of


def offer_history(store: Store, offer: Offer, since: date | None = None) -> list[PriceSpell]:
    """Give a stored offer's spells, the oldest first. Pass the offer as the store has it: it holds its latest spell.

    With `since`, earlier days are left out, and a spell that began before it starts on that day, with no time.
    """
    points = store.query(PRICES, history_of(offer.site, offer.external_id), start=str(since or ""))
    spells = run_together(map(spell_of, points))
    if spells and spells[-1].price == offer.price:
        spells[-1] = replace(spells[-1], was_price=offer.was_price)
    return spells
