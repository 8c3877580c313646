from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from pricedawn.compare.discounts import discounts_of
from pricedawn.compare.habits import market_habits
from pricedawn.compare.own_change_outcomes import outcomes_of
from pricedawn.compare.price_runs import known_runs
from pricedawn.compare.recommended_prices import against_recommended
from pricedawn.compare.sale_lengths import Sale, sale_length, sales_in
from pricedawn.demo.leaders import HABITS
from pricedawn.model.comparison import Standing, Verdict
from pricedawn.model.habits import US
from pricedawn.model.market_history import RivalStep, UnitsSold, VerdictStep
from pricedawn.model.period import Period
from pricedawn.model.price_findings import Finding
from tests.support.habits import day, days, followers_found, followers_planted, history_of, ours, simulated_habits, step

QUARTER = Period(day(0), day(89))
STALE = Standing.STALE


def habits_of(products, **options):
    return market_habits(products, QUARTER, **{"mornings": days(0, 89), **options})


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_planted_followers_are_found_with_their_delays_and_nobody_else_is(seed):
    found = simulated_habits(goods=150, length=120, seed=seed)
    assert followers_found(found) == followers_planted()
    lengths = {rival.site: rival.sales.usual_days for rival in found.rivals}
    assert lengths == {"faro": 4, "lila": 7, "duna": 3, "rayo": 4, "nube": 10, "olivo": 4}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_inflation_suppliers_weekdays_and_a_national_sale_make_no_follower(seed):
    independent = {shop: replace(habit, leader=None) for shop, habit in HABITS.items()}
    assert followers_found(simulated_habits(goods=100, length=90, seed=seed, habits=independent)) == {}


def cut_on(number):
    return [step(0, "100"), step(number, "95")]


def test_one_early_start_of_a_national_sale_is_no_lead_however_many_products_it_has():
    on_sale = [history_of(faro=cut_on(30), lila=cut_on(31)) for _ in range(300)]
    others = [history_of(faro=[step(0, "100")], lila=[step(0, "100")]) for _ in range(700)]
    assert followers_found(habits_of(on_sale + others)) == {}


def test_a_rival_that_is_not_read_nightly_is_not_called_a_follower():
    products = [history_of(faro=cut_on(number), lila=cut_on(number + 2)) for number in range(5, 75)]
    assert followers_found(habits_of(products)) == {("lila", "faro"): 2}
    assert followers_found(habits_of(products, read_seldom={"lila"})) == {}


def test_a_move_that_is_first_seen_after_a_gap_is_no_answer():
    products = [
        history_of(faro=cut_on(number), lila=[step(0, "100"), step(number - 1, STALE), step(number + 2, "95")])
        for number in range(5, 75)
    ]
    assert followers_found(habits_of(products)) == {}


def test_our_own_move_is_dated_only_after_a_morning():
    products = [history_of([ours(0, "100"), ours(number + 1, "95")], faro=cut_on(number)) for number in range(5, 75)]
    assert followers_found(habits_of(products)) == {(US, "faro"): 1}
    assert followers_found(habits_of(products, mornings=days(0, 89)[::7])) == {}


def test_how_often_a_rival_moves_counts_only_the_days_that_we_saw():
    steps = [step(0, "100"), step(10, "99"), step(30, Standing.OUT_OF_STOCK)]
    (rival,) = habits_of([history_of(faro=steps) for _ in range(10)]).rivals
    assert (rival.products, rival.cuts, rival.rises, rival.days_between_moves) == (10, 10, 0, 30)
    assert habits_of([history_of(faro=steps)]).rivals[0].days_between_moves is None


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step(10, "80", "100"), step(14, "100")], [(4, True, True)]),
        ([step(10, "80", "100"), step(12, "70", "100"), step(14, "100")], [(4, True, True)]),
        ([step(10, "80"), step(14, "100")], [(4, True, False)]),
        ([step(10, "97"), step(14, "100")], []),
        ([step(10, "80", "100")], [(10, False, True)]),
        ([step(10, "80", "100"), step(14, "80")], [(10, False, True)]),
        ([step(10, "80", "100"), step(15, STALE), step(18, "100")], [(3, False, True)]),
        ([step(5, STALE), step(10, "80", "100"), step(14, "100")], []),
    ],
)
def test_a_sale_runs_from_a_dated_cut_to_the_next_rise_or_until_we_lose_sight_of_it(steps, expected):
    assert [sale[1:] for sale in sales_in(known_runs([step(0, "100"), *steps], day(20)))] == expected


def test_sales_that_are_still_on_keep_the_short_ones_from_passing_for_the_rule():
    short = [Sale(start, 2, True, True) for start in range(10)]
    still_on = [Sale(start, 20, False, True) for start in range(10, 40)]
    assert sale_length(Counter(short), announced=True).usual_days == 2
    assert sale_length(Counter(short + still_on), announced=True).half_over is None


def test_a_national_sale_counts_as_one_among_a_rivals_sales():
    national = Counter({Sale(50, 10, True, True): 500})
    usual = Counter(Sale(start, 3, True, True) for start in range(12))
    assert sale_length(national, announced=True).half_over is None
    assert sale_length(national + usual, announced=True).usual_days == 3


def test_sales_that_vary_widely_have_no_usual_length():
    length = sale_length(Counter(Sale(start, start, True, True) for start in range(1, 21)), announced=True)
    assert (length.half_over, length.usual_days) == (10, None)


def findings(history, mornings=None, **options):
    found = discounts_of(history, Period(day(40), day(50)), mornings=mornings or days(0, 50), **options)
    return [(each.finding, each.lowest_before) for each in found]


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step(0, "100"), step(45, "80", "100")], [(Finding.REAL, 100)]),
        ([step(0, "80"), step(43, "100"), step(45, "80", "100")], [(Finding.INFLATED, 80)]),
        ([step(0, "80"), step(15, "100"), step(45, "80", "100")], [(Finding.REAL, 100)]),
        ([step(0, "80"), step(16, "100"), step(45, "80", "100")], [(Finding.INFLATED, 80)]),
        ([step(0, "100"), step(42, "80", "100"), step(45, "70", "100")], [(Finding.REAL, 100)]),
        ([step(40, "100"), step(45, "80", "100")], [(Finding.UNKNOWN, 100)]),
        ([step(40, "90"), step(45, "80", "100")], [(Finding.INFLATED, 90)]),
        ([step(0, "100"), step(20, STALE), step(30, "100"), step(45, "80", "100")], [(Finding.UNKNOWN, 100)]),
        ([step(0, "100"), step(20, Standing.OUT_OF_STOCK), step(45, "80", "100")], [(Finding.REAL, 100)]),
        ([step(45, "80", "100")], [(Finding.UNKNOWN, None)]),
        ([step(0, "80", "100")], [(Finding.PERMANENT, None)]),
        ([step(0, "100"), step(35, "80", "100"), step(39, "100")], []),
    ],
)
def test_a_was_price_is_held_against_the_lowest_of_the_thirty_days_before(steps, expected):
    assert findings(history_of(faro=steps)) == expected


@pytest.mark.parametrize(
    ("prices_by_day", "expected"),
    [
        ({0: "100"}, (Finding.REAL, 100)),
        ({0: "100", 43: "80"}, (Finding.UNKNOWN, 100)),
        ({0: "100", 40: "90", 43: "80"}, (Finding.UNKNOWN, 100)),
        ({0: "80"}, (Finding.UNKNOWN, None)),
        ({0: "70", 40: "100", 43: "80"}, (Finding.INFLATED, 70)),
    ],
)
def test_a_discount_that_was_on_before_was_prices_were_kept_is_not_held_against_itself(prices_by_day, expected):
    past = [RivalStep(day(number), Standing.COUNTS, price=Decimal(price)) for number, price in prices_by_day.items()]
    assert findings(history_of(faro=[*past, step(45, "80", "100")])) == [expected]


@pytest.mark.parametrize("days_seen", [1, 2])
def test_a_sale_that_runs_into_a_missed_night_counts_up_to_its_last_day(days_seen):
    steps = [step(0, "100"), step(5, "80", "100"), RivalStep(day(5 + days_seen), STALE), step(9, "100")]
    assert list(sales_in(known_runs(steps, day(10)))) == [Sale(day(5).toordinal(), days_seen - 1, False, True)]


def test_an_exchange_rate_makes_no_discount_false():
    steps = [
        step(0, "900", stated=Decimal(100), currency="USD"),
        step(45, "800", "1000", stated=Decimal(80), currency="USD"),
        step(47, "880", "1100", stated=Decimal(80), currency="USD"),
    ]
    assert findings(history_of(faro=steps)) == [(Finding.REAL, 1000)]


def test_our_own_discounts_are_checked_as_far_as_there_were_mornings():
    sale = ours(45, "80", was_price="100")
    assert findings(history_of([ours(0, "90"), sale])) == [(Finding.INFLATED, 90)]
    assert findings(history_of([ours(0, "100"), sale])) == [(Finding.REAL, 100)]
    assert findings(history_of([ours(0, "100"), sale]), mornings=[day(0), day(45)]) == [(Finding.UNKNOWN, 100)]


def test_after_our_cut_come_the_verdicts_the_rivals_answers_and_the_sales():
    history = history_of(
        [ours(0, "100"), ours(10, "89")],
        faro=[step(0, "90"), step(12, "85"), step(13, "84")],
        lila=[step(0, "95"), step(10, "94"), step(18, "80")],
        verdicts=[
            VerdictStep(day(0), Verdict.LOSE),
            VerdictStep(day(10), Verdict.WIN),
            VerdictStep(day(12), Verdict.LOSE),
        ],
        sales=UnitsSold([day(0).toordinal(), day(15).toordinal(), day(20).toordinal()], [5, 9, 1]),
    )
    (outcome,) = outcomes_of(history, Period(day(10), day(10)), days(0, 30))
    assert (outcome.verdict_before, outcome.verdict_after, outcome.verdict_later) == ("lose", "win", "lose")
    assert [(move.site, move.days_later, move.after) for move in outcome.rival_moves] == [("faro", 2, 85)]
    assert (outcome.through, outcome.units_before, outcome.units_later) == (day(17), 5, 9)


def test_an_outcome_ends_with_our_next_change_and_an_old_sales_figure_says_nothing():
    own = [ours(0, "100"), ours(10, "89"), ours(12, "99")]
    history = history_of(own, faro=cut_on(13), sales=UnitsSold([day(0).toordinal()], [5]))
    cut, rise = outcomes_of(history, QUARTER, days(0, 14))
    assert (cut.through, cut.rival_moves, cut.units_later) == (day(11), (), None)
    assert (rise.through, [move.same_way for move in rise.rival_moves]) == (day(14), [False])


def test_prices_are_held_against_the_recommended_price_of_their_day():
    own = [ours(0, "95", rrp="100"), ours(10, "95", rrp="80")]
    history = history_of(own, faro=[step(0, "100"), step(5, "85")], lila=[step(0, "99.5"), step(18, "60")])
    rows = against_recommended(history, Period(day(2), day(20)))
    assert [(row.site, row.price, row.recommended, row.days_under, row.under_at_the_end) for row in rows] == [
        ("faro", 85, 100, 5, False),
        ("lila", 60, 80, 3, True),
        (US, 95, 100, 8, False),
    ]
    assert against_recommended(history_of([ours(0, "95")], faro=cut_on(5)), QUARTER) == []
