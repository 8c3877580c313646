"""Advise a price. In order: the strategy, the ceilings, the largest step, the ending, and the margin floor last."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import NamedTuple

from pricedawn.compare.endings import ending_above, ending_below
from pricedawn.compare.silence import prices_of_silent_rivals, silent_rivals_that_beat
from pricedawn.model.comparison import Advice, Comparison, Limit, Quote, Standing, Verdict
from pricedawn.model.margin import with_vat
from pricedawn.model.money import Money, decimals_of
from pricedawn.model.policy import Policy
from pricedawn.text.names import name_key

DEAREST_ENDING = Decimal("0.1")
"""An ending that would change a price by more than this share was not meant for so cheap a product."""

SMALL_MOVE = Decimal("0.01")
"""A move of up to this share is not worth anyone's time, unless it changes a verdict."""


class _Proposal(NamedTuple):
    """A price, and what has kept it from being the one that the strategy asks for."""

    price: Decimal
    limits: tuple[Limit, ...] = ()


def margin_floor(cost: Decimal, *, min_margin: Decimal, vat: Decimal, currency: str) -> Decimal:
    """Return the lowest price, with VAT, that leaves the margin."""
    return Money(with_vat(cost, vat) / (1 - min_margin), currency).rounded(ROUND_CEILING)


def advise(comparison: Comparison, policy: Policy, vat: Decimal, today: date) -> Advice | None:
    """Return a new price, or the reason why a loss must stay. Return None if there is nothing to say."""
    product = comparison.product
    rivals = _followed_rivals(comparison, policy)
    if comparison.verdict is Verdict.UNKNOWN or policy.strategy == "hold":
        return None
    if not (product.price and comparison.best_price and rivals):
        return None
    against = rivals[0]
    if against.standing is not Standing.COUNTS or not against.price:
        return None

    steps = _AdviceSteps(
        policy=policy,
        currency=comparison.currency,
        ours=product.price,
        theirs=against.price,
        silent_prices=[price for _, price in prices_of_silent_rivals(rivals, today)],
        beaten_by_silent_rival=bool(silent_rivals_that_beat(product.price, comparison.quotes, today)),
        regular_price=product.shop_row.regular_price if product.shop_row else None,
    )
    floor = None
    if product.cost:
        floor = margin_floor(product.cost, min_margin=policy.min_margin, vat=vat, currency=comparison.currency)
    price, limits = steps.propose(floor)

    stays = price == product.price
    explains_a_loss = bool(limits) and comparison.verdict is Verdict.LOSE
    if stays and not explains_a_loss:
        return None
    return Advice(
        price=None if stays else price,
        against=against,
        outcome=Verdict.of(price, comparison.best_price),
        floor=floor,
        limits=limits,
    )


def _followed_rivals(comparison: Comparison, policy: Policy) -> Sequence[Quote]:
    """Return the quotes of the sites that the policy follows, the best first."""
    if not policy.against:
        return comparison.quotes
    followed = {name_key(site_name) for site_name in policy.against}
    return [quote for quote in comparison.quotes if name_key(quote.site_name) in followed]


@dataclass(frozen=True, kw_only=True)
class _AdviceSteps:
    """The steps from a rival's price to our next one, for one product."""

    policy: Policy
    currency: str
    ours: Decimal
    theirs: Decimal  # the price that we follow
    silent_prices: Sequence[Decimal]  # what silent rivals asked lately
    beaten_by_silent_rival: bool  # any, whether the policy follows it or not
    regular_price: Decimal | None  # ours, while we have a sale

    def propose(self, floor: Decimal | None) -> _Proposal:
        proposal = _Proposal(self._by_strategy(self.theirs))
        if proposal.price > self.ours:
            proposal = self._under_ceilings(proposal)
        if self._is_too_small_a_move(proposal.price):
            proposal = _Proposal(self.ours)
        else:
            proposal = self._within_step(proposal)
            proposal = self._with_ending(proposal)
        return self._above_floor(proposal, floor)

    def _by_strategy(self, rival_price: Decimal) -> Decimal:
        """Return the price that the strategy asks for against one rival's."""
        if self.policy.strategy == "match":
            return rival_price
        cut = self.policy.undercut_amount or rival_price * self.policy.undercut_share
        target = Money(rival_price - cut, self.currency).rounded(ROUND_FLOOR)
        return target if target > 0 else rival_price

    def _under_ceilings(self, proposal: _Proposal) -> _Proposal:
        """Stop a raise at a silent rival's recent price, and under our regular price."""
        if not self.policy.raise_prices:
            return _Proposal(self.ours)
        if self.beaten_by_silent_rival:
            return _Proposal(self.ours, (Limit.SILENT_RIVAL,))
        ceilings = [(self._by_strategy(price), Limit.SILENT_RIVAL) for price in self.silent_prices]
        if self.regular_price:  # shops refuse a sale price that is no lower
            smallest_coin = Decimal(1).scaleb(-decimals_of(self.currency))
            ceilings.append((self.regular_price - smallest_coin, Limit.REGULAR_PRICE))
        if not ceilings:
            return proposal
        ceiling, limit = min(ceilings)
        if ceiling >= proposal.price:
            return proposal
        return _Proposal(max(ceiling, self.ours), (limit,))

    def _is_too_small_a_move(self, price: Decimal) -> bool:
        """Tell whether a move is small and changes no verdict."""
        return abs(price - self.ours) <= max(self.ours, price) * SMALL_MOVE and self._same_verdict(price, self.ours)

    def _within_step(self, proposal: _Proposal) -> _Proposal:
        """Shorten a move to `max_step`."""
        step = self._largest_step()
        move = proposal.price - self.ours
        if step is None or abs(move) <= step:
            return proposal
        return _Proposal(self.ours + step.copy_sign(move), (Limit.STEP,))

    def _with_ending(self, proposal: _Proposal) -> _Proposal:
        """Round down to an ending. That never takes a cut past `max_step`, nor turns a raise into a cut."""
        target = proposal.price
        price = ending_below(target, self.policy.endings)
        if not price or target - price > target * DEAREST_ENDING:
            return proposal
        limits = proposal.limits
        step = self._largest_step()
        if step is not None and self.ours - price > step:
            above = ending_above(self.ours - step, self.policy.endings)
            price = above if above and above < self.ours else target
            limits = (Limit.STEP,)
        if target >= self.ours:
            price = max(price, self.ours)
        return _Proposal(price, limits)

    def _above_floor(self, proposal: _Proposal, floor: Decimal | None) -> _Proposal:
        """Lift a price to the margin floor. With no cost there is no floor, and a cut says so."""
        if floor is None:
            if proposal.price < self.ours:
                return _Proposal(proposal.price, (*proposal.limits, Limit.NO_COST))
            return proposal
        if proposal.price >= floor:
            return proposal
        price = self._price_on_floor(floor)
        limits = []
        if self.ours < floor:
            limits.append(Limit.UNDER_FLOOR)
        if Verdict.of(price, self.theirs) is Verdict.LOSE:
            limits.append(Limit.CANNOT_WIN)
        return _Proposal(price, tuple(limits) or (Limit.FLOOR,))

    def _price_on_floor(self, floor: Decimal) -> Decimal:
        """Return the floor, with an ending if that costs no verdict. A small cut that gains none is left out."""
        price = floor
        above = ending_above(floor, self.policy.endings)
        if above and self._same_verdict(above, floor) and above - floor <= floor * DEAREST_ENDING:
            price = above
        small_cut = self.ours >= floor and self.ours - price <= self.ours * SMALL_MOVE
        if small_cut and self._same_verdict(price, self.ours):
            return self.ours
        return price

    def _largest_step(self) -> Decimal | None:
        if not self.policy.max_step:
            return None
        return Money(self.ours * self.policy.max_step, self.currency).rounded(ROUND_FLOOR)

    def _same_verdict(self, first: Decimal, second: Decimal) -> bool:
        return Verdict.of(first, self.theirs) is Verdict.of(second, self.theirs)
