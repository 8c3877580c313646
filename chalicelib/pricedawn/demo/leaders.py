"""An invented market in which we know who follows whom, to check what is said of rivals' habits.

Faro leads. Lila answers most of its moves a day later, and Duna half of them after three days. Rayo answers ours after
two. Nube and Olivo mind nobody. All of them also move for reasons that could pass for following: inflation, suppliers'
new prices, a national sale that some start early, and a fixed weekday for changing prices.
"""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

from pricedawn.demo.market import Good, Shop, Tag

OURS = "aurora"
_SALE_FACTOR = 0.85
_NATIONAL_SALE_DAYS = 5
_INFLATION = 0.001  # a day
_SUPPLIER_RISES = 0.006  # the chance for each good and day
_UNREAD = 0.004  # the chance that a good goes unread for some days, for each shop and day


@dataclass(frozen=True, kw_only=True)
class Habit:
    moves: float = 0.01  # the chance that it moves a good's price of its own accord, each day
    sales: float = 0.01  # and that it starts a sale
    sale_days: int = 4  # give or take one
    weekday: int | None = None  # the only one on which it moves of its own accord
    leader: str | None = None
    answers: float = 0  # the share of the leader's own moves
    delay: int = 0
    days_early: int = 0  # for the national sale


HABITS = {
    OURS: Habit(moves=0.02, sales=0),
    "faro": Habit(moves=0.03, days_early=2),
    "lila": Habit(leader="faro", answers=0.8, delay=1, sale_days=7),
    "duna": Habit(leader="faro", answers=0.5, delay=3, sale_days=3),
    "rayo": Habit(leader=OURS, answers=0.7, delay=2),
    "nube": Habit(moves=0.03, weekday=0, days_early=1, sale_days=10),
    "olivo": Habit(moves=0.03, weekday=1),
}


def invent_tags(good: Good, *, days: int, seed: int, habits: dict[str, Habit]) -> dict[str, list[Tag]]:
    """Give each shop's tag for a good on each day."""
    luck = Random(f"{seed} habits {good.number}")
    liveliness = luck.choice((0.3, 1, 1.7))  # some goods move more at every shop
    supplier_rises = [day for day in range(days) if luck.random() < _SUPPLIER_RISES]
    national_sale = range(days // 2, days // 2 + _NATIONAL_SALE_DAYS) if luck.random() < 0.4 else range(0)
    own_moves = {shop: _own_moves(habit, days, liveliness, luck) for shop, habit in habits.items()}
    tags = {}
    for shop, habit in habits.items():
        factors: dict[int, float] = defaultdict(lambda: 1.0, own_moves[shop])
        for day, factor in own_moves.get(habit.leader or "", {}).items():
            if luck.random() < habit.answers:
                factors[day + habit.delay] *= factor
        for day in supplier_rises:
            factors[day + luck.randrange(6)] *= 1.06
        every = luck.randrange(25, 45)
        for day in range(luck.randrange(every), days, every):
            factors[day] *= 1 + _INFLATION * every
        on_sale = _sale_days(habit, days, luck) | {day - habit.days_early for day in national_sale}
        tags[shop] = _tags(good.price, [factors[day] for day in range(days)], on_sale)
    return tags


def unread_days(days: int, luck: Random) -> set[int]:
    """Pick the days on which one shop's page for one good can't be read."""
    starts = [day for day in range(days) if luck.random() < _UNREAD]
    return {day for start in starts for day in range(start, start + luck.randrange(1, 8))}


def _own_moves(habit: Habit, days: int, liveliness: float, luck: Random) -> dict[int, float]:
    """Give the factor of each move, by its day."""
    chance = habit.moves * liveliness
    possible = range(days)
    if habit.weekday is not None:
        chance *= 7
        possible = range(habit.weekday, days, 7)
    return {day: luck.choice((0.93, 0.96, 1.04, 1.07)) for day in possible if luck.random() < chance}


def _sale_days(habit: Habit, days: int, luck: Random) -> set[int]:
    starts = [day for day in range(days) if luck.random() < habit.sales]
    return {day for start in starts for day in range(start, start + habit.sale_days + luck.choice((-1, 0, 0, 1)))}


def _tags(first_price: float, factors: list[float], on_sale: set[int]) -> list[Tag]:
    """Give each day's tag. A move that falls in a sale shows when the sale ends."""
    tags = []
    regular = first_price
    shown = round(regular)
    for day, factor in enumerate(factors):
        regular *= factor
        if day in on_sale:
            tags.append(Tag(round(shown * _SALE_FACTOR), shown, in_stock=True))
        else:
            shown = round(regular)
            tags.append(Tag(shown, None, in_stock=True))
    return tags


@dataclass(frozen=True, kw_only=True)
class ShopWithHabits(Shop):
    """A shop of this market that can be served and crawled. Its last day is tonight."""

    tags: dict[Good, list[Tag]]

    def goods(self) -> list[Good]:
        return list(self.tags)

    def tag(self, good: Good, nights_ago: int) -> Tag:
        return self.tags[good][-1 - nights_ago]
