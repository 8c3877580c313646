from dataclasses import replace
from datetime import timedelta

from pricedawn.jobs.sites import change_site, find_site
from pricedawn.model.status import SiteState
from pricedawn.store.tables.offers import OFFERS


def test_the_fetchers_role_is_enough_to_merge_a_matched_offer(town, stage):
    town.open_shops()
    town.night_and_morning()
    offer = town.offers()[0]
    earlier = offer.seen_at - timedelta(days=9)
    stage.store.put(
        OFFERS, [replace(offer, external_id="twin", page="old", seen_at=earlier, first_seen=earlier.date())]
    )
    change_site(stage.store, find_site(stage.context, "shop0"), lambda record: replace(record, merged_on=None))

    town.go_to(1, days=1)
    town.night_and_morning()

    assert town.states() == [SiteState.DONE]
    assert sorted(offer.merges for offer in town.offers()) == [0, 0, 1]
    assert all(offer.seen_at.date() == stage.clock.now().date() for offer in town.offers())
