from benchmarks.simulator.judge import RIGHT, WITHHELD
from benchmarks.simulator.run import simulate


def check(results):
    assert results.faults == results.audit.lost_price_points == []
    assert results.audit.duplicate_offers == 0
    assert results.judge.verdicts[RIGHT] > 4 * results.judge.verdicts[WITHHELD]


def test_a_month_of_every_trouble_leaves_us_right_or_warned_and_polite(tmp_path):
    results = simulate(tmp_path, seed=1, nights=30, shops=14, pages=60)
    check(results)
    assert len(results.judge.nights_to_recover) >= 10
    assert sum(results.nightly_requests) < 0.35 * results.pages  # a sixth of so small a shop is compared


def test_the_handlers_go_through_the_same_troubles_under_their_roles(tmp_path):
    check(simulate(tmp_path, seed=2, nights=6, shops=14, pages=12, aws=True))
