"""Which shop follows which.

A lead is a move of a product's price that the other shop had not made, in that direction, in the week before. An answer
is that shop's move, in the same direction, in the week after. A product is "in sight" while we know its price.

Shops also move together for other reasons, so a follower must pass two tests:
- It answers more often than it moved any product on those days. That rules out inflation and a sale of the whole shop.
- It answers the leader more often than the leader answers it. That rules out a supplier's new price.
In both, the evidence is counted by days and not by products, so that one national sale proves nothing.

Of two followers of one leader, the slower seems to follow the quicker too. So the answers must also be there
when no third shop had moved first.
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from itertools import accumulate
from statistics import NormalDist
from typing import Any

from pricedawn.compare.price_runs import KnownRun
from pricedawn.model.habits import US, Following
from pricedawn.model.period import Period

ANSWER_DAYS = 7
"""A whole week, so that shops which change prices on different weekdays come after each other equally often."""

FALSE_ALARMS = 0.01
"""The chance that we accept, over all pairs of shops, of naming a follower where there is none."""

MIN_SHARE = 0.2  # of the leads that chance would have left unanswered
MIN_RATIO = 1.25  # of its answers to those that it gets

_Stretch = list[int]  # the first and the last of some days in a row on which we knew a price
_Move = tuple[int, bool]  # its day, and whether it is a cut
_no_counts: Callable[[], dict[Any, int]] = partial(defaultdict, int)  # a Counter is much slower to add to


@dataclass(slots=True)
class _Pair:
    """What one shop did after another's leads."""

    cuts: list[int] = field(default_factory=list)  # the day of each lead that was one
    rises: list[int] = field(default_factory=list)
    answers: dict[int, int] = field(default_factory=_no_counts)  # by the day of the lead
    delays: dict[tuple[int, int], int] = field(default_factory=_no_counts)  # by that day, and the days to the answer
    leads_after: dict[str, int] = field(
        default_factory=_no_counts
    )  # by each third shop that had moved before the leader
    answers_after: dict[str, int] = field(default_factory=_no_counts)  # to those leads

    @property
    def leads(self) -> int:
        return len(self.cuts) + len(self.rises)


_Others = list[tuple[str, list[_Stretch], _Pair]]  # each shop that could answer a leader, with its days in sight


class FollowerSearch:
    """Give it each product in turn, and then ask for the followers. It keeps only counts."""

    def __init__(self, period: Period, mornings: Collection[date]) -> None:
        """`mornings` are the days on which our own prices were read."""
        self._first = period.first.toordinal()
        self._last = period.last.toordinal()
        self._mornings = {day.toordinal() for day in mornings}
        self._pairs: dict[tuple[str, str], _Pair] = defaultdict(_Pair)  # by leader and follower
        self._moves: dict[str, dict[_Move, int]] = defaultdict(_no_counts)  # by shop
        # By shop, how many more of its products are in sight on each day than on the day before.
        self._came_in_sight: dict[str, list[int]] = defaultdict(lambda: [0] * (period.days + 1))

    def add(self, runs_by_shop: Mapping[str, Sequence[KnownRun]]) -> None:
        in_sight = {}
        cuts: list[tuple[int, str]] = []
        rises: list[tuple[int, str]] = []
        for shop, runs in runs_by_shop.items():
            in_sight[shop] = _unbroken_stretches(runs)
            self._count_days(shop, in_sight[shop])
            moves = self._moves[shop]
            for day, is_cut in self._dated_moves(shop, runs):
                moves[day, is_cut] += 1
                (cuts if is_cut else rises).append((day, shop))
        others = {
            leader: [(shop, in_sight[shop], self._pairs[leader, shop]) for shop in in_sight if shop != leader]
            for leader in in_sight
        }
        self._add_leads(sorted(cuts), others, is_cut=True)
        self._add_leads(sorted(rises), others, is_cut=False)

    def _count_days(self, shop: str, stretches: Iterable[_Stretch]) -> None:
        came_in_sight = self._came_in_sight[shop]
        for first, last in stretches:
            if last >= self._first:
                came_in_sight[max(first - self._first, 0)] += 1
                came_in_sight[last - self._first + 1] -= 1

    def _dated_moves(self, shop: str, runs: Iterable[KnownRun]) -> Iterator[_Move]:
        """Yield the moves from one day's last price to the next's."""
        yesterdays = None
        for run in runs:
            if run.asked_before is None:
                yesterdays = None
            if run.last < run.first:
                continue
            if yesterdays and run.asked != yesterdays and (shop != US or run.first - 1 in self._mornings):
                yield run.first, run.asked < yesterdays
            yesterdays = run.asked

    def _add_leads(self, moves: Sequence[tuple[int, str]], others: Mapping[str, _Others], *, is_cut: bool) -> None:
        """Count the leads among one product's moves in one direction, which are in order."""
        lone_days = defaultdict(list)  # by leader: most moves have no other near them, and are counted together
        for index, (day, leader) in enumerate(moves):
            end = day + ANSWER_DAYS
            if day < self._first or end > self._last:
                continue
            delays = _delays_around(moves, index)
            if not delays:
                lone_days[leader].append(day)
                continue
            earlier = [shop for shop, delay in delays.items() if delay < 0]
            for shop, stretches, pair in others[leader]:
                for first, last in stretches:
                    if first < day and last >= end:
                        break
                else:
                    continue  # it was not in sight all week
                delay = delays.get(shop)
                if delay is not None and delay <= 0:
                    continue
                (pair.cuts if is_cut else pair.rises).append(day)
                if delay:
                    pair.answers[day] += 1
                    pair.delays[day, delay] += 1
                for third in earlier:
                    pair.leads_after[third] += 1
                    pair.answers_after[third] += bool(delay)
        _add_lone_leads(lone_days, others, is_cut=is_cut)

    def followers(self) -> list[Following]:
        """List who follows whom, the most faithful first."""
        pairs = {shops: pair for shops, pair in self._pairs.items() if pair.leads}
        if not pairs:
            return []
        needed = NormalDist().inv_cdf(1 - FALSE_ALARMS / len(pairs))  # in standard errors
        chances = {shop: self._chances_of_moving(shop) for shop in self._came_in_sight}
        found = []
        for (leader, follower), pair in pairs.items():
            expected: dict[int, float] = defaultdict(float)
            for is_cut, days in ((True, pair.cuts), (False, pair.rises)):
                for day, count in Counter(days).items():
                    expected[day] += count * chances[follower][day, is_cut]
            returned = self._pairs.get((follower, leader), _Pair()).answers
            if _beats_chance(pair, expected, needed) and _is_one_sided(pair.answers, returned, needed):
                following = Following(
                    follower=follower,
                    leader=leader,
                    leads=pair.leads,
                    answers=sum(pair.answers.values()),
                    by_chance=sum(expected.values()),
                    usual_days=_usual_delay(pair, sum(expected.values())),
                )
                found.append(following)
        return sorted(found, key=lambda each: -each.answers / each.leads)

    def _chances_of_moving(self, shop: str) -> dict[_Move, float]:
        """Give the chance that any one of the shop's products moved so in the week after each day."""
        days = range(self._first, self._last + 1)
        in_sight = list(accumulate(self._came_in_sight[shop]))
        moves = self._moves[shop]
        chances = {}
        for is_cut in (True, False):
            stayed = [1 - moves.get((day, is_cut), 0) / max(in_sight[index], 1) for index, day in enumerate(days)]
            for after, day in enumerate(days, start=1):
                chances[day, is_cut] = 1 - math.prod(stayed[after : after + ANSWER_DAYS])
        return chances


def _add_lone_leads(days_by_leader: Mapping[str, list[int]], others: Mapping[str, _Others], *, is_cut: bool) -> None:
    """Count leads that nobody answered, for each shop that was in sight all week."""
    for leader, days in days_by_leader.items():
        for _, stretches, pair in others[leader]:
            leads = pair.cuts if is_cut else pair.rises
            for first, last in stretches:
                leads += days[bisect_right(days, first) : bisect_right(days, last - ANSWER_DAYS)]


def _unbroken_stretches(runs: Iterable[KnownRun]) -> list[_Stretch]:
    """Join runs that have no gap between them."""
    stretches: list[_Stretch] = []
    for run in runs:
        if run.asked_before is None:
            stretches.append([run.first, run.last])
        else:
            stretches[-1][1] = run.last
    return stretches


def _delays_around(moves: Sequence[tuple[int, str]], index: int) -> dict[str, int]:
    """Give the days from one move to each other shop's first within a week of it. An earlier one is negative."""
    day, leader = moves[index]
    while index and moves[index - 1][0] >= day - ANSWER_DAYS:
        index -= 1
    delays: dict[str, int] = {}
    for other_day, shop in moves[index:]:
        if other_day > day + ANSWER_DAYS:
            break
        if shop != leader:
            delays.setdefault(shop, other_day - day)
    return delays


def _beats_chance(pair: _Pair, expected: Mapping[int, float], needed: float) -> bool:
    """Tell whether the answers are well above chance, also without the leads that came after any one other shop."""
    leads = pair.leads
    answers = sum(pair.answers.values())
    chance = sum(expected.values()) / leads
    least_share = chance + MIN_SHARE * (1 - chance)
    if answers < least_share * leads:
        return False
    for shop, later_leads in pair.leads_after.items():
        if answers - pair.answers_after[shop] <= least_share * (leads - later_leads):
            return False
    return _standard_errors([pair.answers.get(day, 0) - count for day, count in expected.items()]) >= needed


def _is_one_sided(answers: Mapping[int, int], returned: Mapping[int, int], needed: float) -> bool:
    """Tell whether a shop answers clearly more often than it is answered. Both counts are by the day of the lead."""
    if sum(answers.values()) < MIN_RATIO * sum(returned.values()):
        return False
    days = answers.keys() | returned.keys()
    return _standard_errors([answers.get(day, 0) - returned.get(day, 0) for day in days]) >= needed


def _standard_errors(excess_by_day: Sequence[float]) -> float:
    """Give the sum in standard errors. It is at most the root of the number of days, however large one of them is."""
    # Roots, so that no day drowns the rest.
    damped = [math.copysign(math.sqrt(abs(excess)), excess) for excess in excess_by_day]
    spread = math.hypot(*damped)
    return sum(damped) / spread if spread else 0


def _usual_delay(pair: _Pair, by_chance: float) -> int:
    """Give the median delay. Each day's answers count as one, and those that chance gives are taken off evenly."""
    weights = [0.0] * ANSWER_DAYS
    for (day, delay), count in pair.delays.items():
        weights[delay - 1] += count / pair.answers[day]
    from_chance = sum(weights) * by_chance / sum(pair.answers.values()) / ANSWER_DAYS
    up_to = list(accumulate(max(weight - from_chance, 0) for weight in weights))
    return bisect_left(up_to, up_to[-1] / 2) + 1
