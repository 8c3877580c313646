from benchmarks.simulator.judge import RIGHT, WITHHELD
from benchmarks.simulator.run import simulate
from benchmarks.simulator.scripts import SCRIPTS


def check(results):
    assert results.faults == results.audit.lost_price_points == []
    assert results.audit.duplicate_offers == 0
    assert results.judge.verdicts[RIGHT] > 4 * results.judge.verdicts[WITHHELD]


def test_a_month_of_every_trouble_leaves_us_right_or_warned_and_polite(tmp_path):
    results = simulate(tmp_path, seed=1, nights=30, shops=14, pages=60)
    check(results)
    assert len(results.judge.nights_to_recover) >= 10
    assert sum(results.nightly_requests) < 0.35 * results.pages  # a sixth of so small a shop is compared


def test_a_shop_whose_cards_freeze_is_caught_and_read_page_by_page(tmp_path):
    liar = next(place for place, script in enumerate(SCRIPTS) if "frozen_cards" in script.events_on(10, 40))
    results = simulate(tmp_path, seed=1, nights=40, shops=1, first_shop=liar, pages=120)
    assert results.faults == []  # which has any verdict that stays wrong for a month
    compared = 10
    assert min(results.nightly_requests[2:8]) < compared <= min(results.nightly_requests[-8:])


def test_the_handlers_go_through_the_same_troubles_under_their_roles(tmp_path):
    check(simulate(tmp_path, seed=2, nights=6, shops=14, pages=12, aws=True))
