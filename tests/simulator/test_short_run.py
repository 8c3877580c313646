from benchmarks.simulator.run import simulate


def test_three_weeks_of_every_trouble_leave_us_right_and_polite(tmp_path):
    results = simulate(tmp_path, seed=1, nights=20, shops=4, pages=120)
    assert results.wrong == results.broken_manners == []
    assert results.lost_price_points == results.duplicate_offers == 0
    assert results.verdicts["right"] > 4 * results.verdicts["withheld"]
    assert results.requests < 0.25 * results.pages  # the first night alone is a twentieth of so short a run
