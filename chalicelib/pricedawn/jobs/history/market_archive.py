"""The files of the market's history, opened for a morning to add to them. Readers use `MarketHistory`.

Nothing that can't be read is written over. It is set aside under another name, and the report says so.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from typing import Any

from pricedawn.compare.history_steps import own_steps_to_carry, rival_steps_to_carry
from pricedawn.jobs.context import Files
from pricedawn.jobs.history import market_files
from pricedawn.jobs.history.market_files import (
    DamagedHistory,
    HistoryFile,
    ProductEntry,
    Quarter,
    Register,
    encoded,
    next_quarter,
    quarter_of,
)
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.model.comparison import Standing
from pricedawn.model.market_history import OwnStep, RivalStep, UnitsSold, steps_through
from pricedawn.model.period import DAY

MOST_MORNINGS_AHEAD = 7
"""Up to so many mornings dated after today are taken for a clock that ran ahead. With more, today's clock is behind."""


class MarketArchive:
    """Today's quarter is `current`. Earlier ones are read only to put an offer's past right."""

    def __init__(self, files: Files, currency: str, today: date) -> None:
        self.problems: list[StoredProblem] = []  # for the top of the report
        self.lost_steps = False  # today's quarter had to be begun again, so rivals' prices must be read again
        self._files = files
        self._currency = currency
        self._today = today
        self._quarters: dict[date, Quarter | None] = {}  # by first day; None if it can't be read
        self._changed: set[date] = set()
        self._undone: list[date] = []  # quarters of the future, which are deleted once the register drops them
        self.register = self._read_register()
        if self.register.last_day and self.register.last_day > today:
            self._undo_the_future(self.register.last_day)
        self.current = self._open_todays_quarter()

    def offer_steps(self, sku: str, key: str) -> list[RivalStep]:
        """Give every step of an offer, from all quarters."""
        steps: list[RivalStep] = []
        for start in self.register.quarters:
            quarter = self._read(start)
            if quarter and sku in quarter.offers:
                steps = market_files.joined(steps, market_files.decode_offers(quarter.offers[sku]).get(key, []), start)
        return steps

    def put_offer_steps(self, sku: str, key: str, steps: Sequence[RivalStep]) -> list[RivalStep]:
        """Write an offer's steps into the earlier quarters, and give the part that belongs in today's."""
        self.reach_back_to(steps[0].day)
        days = [step.day for step in steps]
        part: list[RivalStep] = []
        for start in self.register.quarters:
            first = bisect_left(days, start)
            part = [*rival_steps_to_carry(steps[:first]), *steps[first : bisect_left(days, next_quarter(start))]]
            quarter = self._read(start) if part else None
            if quarter and quarter is not self.current:
                by_offer = market_files.decode_offers(quarter.offers[sku]) if sku in quarter.offers else {}
                if by_offer.get(key) != part:
                    quarter.offers[sku] = encoded(by_offer | {key: part})
                    self._changed.add(start)
        return part

    def put_first_own_steps(self, sku: str, steps: Sequence[OwnStep]) -> None:
        """Begin a product's own history with steps from before today."""
        self.reach_back_to(steps[0].day)
        days = [step.day for step in steps]
        for start in self.register.quarters:
            first = bisect_left(days, start)
            part = [*own_steps_to_carry(steps[:first]), *steps[first : bisect_left(days, next_quarter(start))]]
            if part and (quarter := self._read(start)):
                quarter.own[sku] = encoded(part)
                self._changed.add(start)

    def reach_back_to(self, day: date) -> None:
        """Make the history begin no later than that day."""
        register = self.register
        register.first_day = min(register.first_day or day, day)
        while register.quarters[0] > day:
            start = quarter_of(register.quarters[0] - DAY)
            register.quarters.insert(0, start)
            self._quarters[start] = self._read_unlisted(start) or Quarter()
            self._changed.add(start)

    def check_one_quarter(self) -> None:
        """Look at both copies of one earlier quarter, another each day, and mend a damaged one from the other."""
        earlier = self.register.quarters[:-1]
        if not earlier:
            return
        start = earlier[self._today.toordinal() % len(earlier)]
        if start not in self._changed:
            try:
                self._file(start).mend()
            except DamagedHistory as damage:
                self._note(damage.problem)

    def save(self) -> None:
        """Write the register last. If the run is killed before that, the next one repeats the work and loses none."""
        for start in sorted(self._changed):
            if quarter := self._quarters[start]:
                self._file(start).write(quarter)
        self._changed = {quarter_of(self._today)}
        market_files.register_file(self._files, self._currency).write(self.register)
        while self._undone:
            self._file(self._undone.pop()).delete()

    def _file(self, start: date) -> HistoryFile[Quarter]:
        return market_files.quarter_file(self._files, self._currency, start)

    def _note(self, problem: StoredProblem) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def _read(self, start: date) -> Quarter | None:
        """Read a quarter that the register lists. One that is damaged is left as it is, for a person to restore."""
        if start not in self._quarters:
            try:
                self._quarters[start] = self._file(start).read_required()
            except DamagedHistory as damage:
                self._quarters[start] = None
                self._note(damage.problem)
        return self._quarters[start]

    def _read_unlisted(self, start: date) -> Quarter | None:
        """Read a quarter that the register lacks. There may be one, from a run that was killed."""
        try:
            return self._file(start).read()
        except DamagedHistory:
            self._set_aside(self._file(start))
            return None

    def _set_aside(self, file: HistoryFile[Any]) -> None:
        file.copy_aside(self._today)
        self._note(Problem.of("history.begun_again", file=self._files.locate(file.name)))

    def _read_register(self) -> Register:
        file = market_files.register_file(self._files, self._currency)
        try:
            register = file.read()
        except DamagedHistory:
            register = None
        if register:
            return register
        register = Register(quarters=market_files.stored_quarters(self._files, self._currency))
        if register.quarters:
            self._set_aside(file)
            self._fill_from_quarters(register)
        return register

    def _fill_from_quarters(self, register: Register) -> None:
        """Make a lost register again. The morning adds today's products and offers; others are known by SKU alone."""
        register.first_day = register.quarters[0]
        for start in register.quarters:
            quarter = self._read(start) or Quarter()
            register.products |= {sku: encoded(ProductEntry(title=sku)) for sku in quarter.own}
            for morning in quarter.mornings:
                register.first_morning = register.first_morning or morning.day
                register.last_day = morning.day
                register.last_made_at = morning.made_at

    def _open_todays_quarter(self) -> Quarter:
        starts = self.register.quarters
        todays = quarter_of(self._today)
        was_listed = todays in starts
        if was_listed:
            starts.pop()
        while not starts or starts[-1] < todays:
            start = next_quarter(starts[-1]) if starts else todays
            quarter = self._quarters.get(start) or self._read_unlisted(start)
            if quarter is None:
                quarter = _opening_after(self._read(starts[-1]) if starts else None)
                if was_listed:
                    self._set_aside(self._file(start))
                    _mark_unknown(quarter, start)
                    self.lost_steps = True
            self._quarters[start] = quarter
            self._changed.add(start)
            starts.append(start)
        return self._quarters[todays] or Quarter()

    def _undo_the_future(self, last_day: date) -> None:
        """Take out the mornings that a clock set ahead has left. A copy of each file that had them is set aside."""
        register = self.register
        today = self._today
        affected = [start for start in register.quarters if start >= quarter_of(today)]
        quarters = [self._read(start) or Quarter() for start in affected]
        ahead = [morning for quarter in quarters for morning in quarter.mornings if morning.day > today]
        if len(ahead) > MOST_MORNINGS_AHEAD:
            raise UserError(Problem.of("history.clock_behind", last_day=str(last_day)))
        for start in affected:
            self._file(start).copy_aside(today)
            if start > today:
                register.quarters.remove(start)
                self._undone.append(start)
            elif quarter := self._read(start):
                _cut_after(quarter, today)
        register.last_day = register.last_made_at = None
        register.first_day = min(register.first_day or today, today)
        register.first_morning = min(register.first_morning or today, today)
        register.read_since = {site: min(day, today) for site, day in register.read_since.items()}
        self._note(Problem.of("history.clock_was_ahead", last_day=str(last_day)))


def _opening_after(previous: Quarter | None) -> Quarter:
    """Begin a quarter with the last steps of the one before."""
    quarter = Quarter()
    if previous is None:
        return quarter
    for sku, kept in previous.own.items():
        quarter.own[sku] = encoded(own_steps_to_carry(market_files.decode_own(kept)))
    for sku, kept in previous.verdicts.items():
        quarter.verdicts[sku] = encoded(market_files.decode_verdicts(kept)[-1:])
    for sku, kept in previous.sales.items():
        sales = market_files.decode_units_sold(kept)
        quarter.sales[sku] = encoded(UnitsSold(sales.days[-1:], sales.units[-1:]))
    for sku, kept in previous.offers.items():
        by_offer = market_files.decode_offers(kept)
        quarter.offers[sku] = encoded({key: rival_steps_to_carry(steps) for key, steps in by_offer.items()})
    return quarter


def _mark_unknown(opening: Quarter, day: date) -> None:
    """Say that nothing is known from that day on, so that the last quarter's figures don't pass for those lost."""
    for sku, kept in opening.own.items():
        steps = market_files.decode_own(kept)
        if steps and steps[-1].listed:
            opening.own[sku] = encoded([*steps, OwnStep(day)])
    for sku, kept in opening.sales.items():
        sales = market_files.decode_units_sold(kept)
        opening.sales[sku] = encoded(UnitsSold([*sales.days, day.toordinal()], [*sales.units, None]))
    silence = RivalStep(day, Standing.STALE)
    for sku, kept in opening.offers.items():
        by_offer = market_files.decode_offers(kept)
        opening.offers[sku] = encoded({key: [*steps, silence] for key, steps in by_offer.items()})


def _cut_after(quarter: Quarter, day: date) -> None:
    quarter.mornings = [morning for morning in quarter.mornings if morning.day <= day]
    for sku, kept in quarter.own.items():
        quarter.own[sku] = encoded(steps_through(market_files.decode_own(kept), day))
    for sku, kept in quarter.verdicts.items():
        quarter.verdicts[sku] = encoded(steps_through(market_files.decode_verdicts(kept), day))
    for sku, kept in quarter.sales.items():
        sales = market_files.decode_units_sold(kept)
        count = bisect_right(sales.days, day.toordinal())
        quarter.sales[sku] = encoded(UnitsSold(sales.days[:count], sales.units[:count]))
    for sku, kept in quarter.offers.items():
        by_offer = market_files.decode_offers(kept)
        quarter.offers[sku] = encoded({key: steps_through(steps, day) for key, steps in by_offer.items()})
