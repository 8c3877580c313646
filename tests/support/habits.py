"""Products' histories: written by hand, or read from the simulator's market of leaders and followers."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from random import Random

from pricedawn.compare.habits import market_habits
from pricedawn.compare.history_steps import add_own_step, add_rival_steps
from pricedawn.compare.market import FRESH_FOR
from pricedawn.demo.leaders import HABITS, OURS, invent_tags, unread_days
from pricedawn.demo.market import Good
from pricedawn.model.comparison import Standing
from pricedawn.model.habits import US
from pricedawn.model.market_history import OfferHistory, OwnStep, ProductHistory, RivalStep
from pricedawn.model.period import Period
from pricedawn.model.product import Product


def day(number):
    return date(2026, 1, 1) + timedelta(number)


def days(first, last):
    return [day(number) for number in range(first, last + 1)]


def dawn(number):
    return datetime.combine(day(number), time(6), UTC)


def step(number, price, was=None, **fields):
    """A rival's step. Give a standing in the place of its price if it has none."""
    if isinstance(price, Standing):
        return RivalStep(day(number), price, dawn(number))
    return RivalStep(day(number), Standing.COUNTS, dawn(number), Decimal(price), was and Decimal(was), **fields)


def ours(number, price, **amounts):
    amounts = {name: Decimal(value) for name, value in amounts.items()}
    return OwnStep(day(number), dawn(number), price=Decimal(price), **amounts)


def history_of(own=(), *, sku="A", verdicts=(), sales=None, **steps_by_site):
    offers = [
        OfferHistory(site=site, site_name=site, offer_id=sku, steps=steps) for site, steps in steps_by_site.items()
    ]
    return ProductHistory(product=Product(sku=sku, title=sku), own=own, offers=offers, verdicts=verdicts, sales=sales)


def simulated_history(number, *, length, seed, habits):
    """One good as the mornings would keep it, with gaps in our reading."""
    tags = invent_tags(Good(number, "Brand", "Good", "Goods", 20_000), days=length, seed=seed, habits=habits)
    own = []
    for today, tag in enumerate(tags.pop(OURS)):
        add_own_step(own, ours(today, tag.price))
    steps_by_site = {}
    for site, its_tags in tags.items():
        unread = unread_days(length, Random(f"{seed} {site} {number}"))
        steps = steps_by_site[site] = []
        last_seen = 0
        for today, tag in enumerate(its_tags):
            if today not in unread:
                last_seen = today
                add_rival_steps(steps, [step(today, tag.price, tag.was_price)])
            elif today - last_seen >= FRESH_FOR.days:
                add_rival_steps(steps, [step(today, Standing.STALE)])
    return history_of(own, sku=str(number), **steps_by_site)


def simulated_habits(*, goods, length, seed, habits=HABITS):
    products = (simulated_history(number, length=length, seed=seed, habits=habits) for number in range(goods))
    return market_habits(products, Period(day(0), day(length - 1)), mornings=days(0, length - 1))


def followers_planted(habits=HABITS):
    """Give the delay of each follower and leader."""
    return {
        (shop, US if habit.leader == OURS else habit.leader): habit.delay
        for shop, habit in habits.items()
        if habit.leader
    }


def followers_found(found, names=None):
    following = [*found.we_follow, *(each for rival in found.rivals for each in rival.follows)]
    name_of = (names or {}).get
    return {
        (name_of(each.follower, each.follower), name_of(each.leader, each.leader)): each.usual_days
        for each in following
    }
