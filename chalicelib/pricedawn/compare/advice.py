"""Advise a price. In order: the strategy, the ceilings, the largest step, the ending, and the floor last."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cached_property
from typing import NamedTuple

from pricedawn.compare.endings import ending_above, ending_below
from pricedawn.compare.following import figure_followed, quotes_followed
from pricedawn.compare.silence import last_promotion_price, prices_of_silent_rivals, silent_rivals_that_beat
from pricedawn.model.comparison import SILENT, TIE, Advice, Comparison, Limit, Standing, Verdict
from pricedawn.model.margin import cost_that_leaves, price_that_leaves
from pricedawn.model.money import Money, smallest_coin
from pricedawn.model.policy import Policy
from pricedawn.model.product import Product

MAX_ENDING_SHARE = Decimal("0.1")
"""An ending that would change a price by more than this share was not meant for so cheap a product."""

SMALL_MOVE = Decimal("0.01")
"""A move of up to this share is not worth anyone's time, unless it changes a verdict."""


class _Proposal(NamedTuple):
    """A price, and what has kept it from being the one that the strategy asks for."""

    price: Decimal
    limits: tuple[Limit, ...] = ()


def margin_floor(cost: Decimal, *, min_margin: Decimal, vat: Decimal, currency: str) -> Decimal:
    """Return the lowest price, with VAT, that leaves the margin."""
    return Money(price_that_leaves(min_margin, cost=cost, vat=vat), currency).rounded(ROUND_CEILING)


def highest_cost(price: Decimal, *, min_margin: Decimal, vat: Decimal, currency: str) -> Decimal:
    """Return the highest cost whose margin floor is not above the price."""
    return Money(cost_that_leaves(min_margin, price=price, vat=vat), currency).rounded(ROUND_FLOOR)


def highest_winning_price(comparison: Comparison, theirs: Decimal) -> Decimal:
    """Return our highest shelf price that wins against a figure. It is zero or less if our shipping alone loses."""
    lowest_tie = Money(theirs * (1 - TIE), comparison.currency).rounded(ROUND_CEILING)
    return comparison.shelf_price_for(lowest_tie - smallest_coin(comparison.currency))


def ceiling_of(product: Product, policy: Policy) -> Decimal | None:
    """Return the highest price that the product's rule allows, if it sets one."""
    ceiling = product.rrp if policy.ceiling == "rrp" else policy.ceiling
    return ceiling if isinstance(ceiling, Decimal) and ceiling > 0 else None


def advise(comparison: Comparison, policy: Policy, vat: Decimal, today: date) -> Advice | None:
    """Return a new price, or the reason why a loss must stay. Return None if there is nothing to say."""
    product = comparison.product
    if comparison.verdict is Verdict.UNKNOWN or policy.strategy == "hold":
        return None
    followed = figure_followed(comparison, policy)
    if not (product.price and comparison.best_price and followed):
        return None

    floor = None
    if product.cost:
        floor = margin_floor(product.cost, min_margin=policy.min_margin, vat=vat, currency=comparison.currency)
    if product.stock is not None and product.stock <= 0:
        proposal = _Proposal(product.price, (Limit.NO_STOCK,))
    else:
        steps = _AdviceSteps(
            comparison=comparison, policy=policy, today=today, ours=product.price, theirs=followed.figure
        )
        proposal = steps.propose(floor)

    stays = proposal.price == product.price
    explains_a_loss = bool(proposal.limits) and comparison.verdict is Verdict.LOSE
    if stays and not explains_a_loss:
        return None
    return Advice(
        price=None if stays else proposal.price,
        against=followed.nearest,
        outcome=Verdict.of(comparison.delivered(proposal.price), comparison.best_price),
        floor=floor,
        limits=proposal.limits,
        rule=policy.name,
        follow=policy.follow,
        followed=followed.figure,
    )


@dataclass(frozen=True, kw_only=True)
class _AdviceSteps:
    """The steps from the rivals' prices to our next one, for one product.

    A price is one on our shelf. A figure is what is compared, which has shipping in it if the settings say so.
    """

    comparison: Comparison
    policy: Policy
    today: date
    ours: Decimal  # our price
    theirs: Decimal  # the figure that we follow

    @property
    def currency(self) -> str:
        return self.comparison.currency

    @cached_property
    def wanted(self) -> Decimal:
        """The price that the strategy alone asks for."""
        return self._by_strategy(self.theirs)

    def propose(self, floor: Decimal | None) -> _Proposal:
        out_of_reach = self._is_out_of_reach(floor)
        if out_of_reach and (self.policy.if_cannot_win == "hold" or self.wanted <= 0):
            held = self._held()
            return self._above_floor(_Proposal(held.price, (*held.limits, Limit.CANNOT_WIN)), floor)
        proposal = self._under_own_ceiling(_Proposal(self.wanted))
        if proposal.price > self.ours:
            proposal = self._under_ceilings(proposal)
        if self._is_too_small_a_move(proposal.price):
            proposal = _Proposal(self.ours)
        else:
            stepped = self._within_step(proposal)
            highest = self._under_own_ceiling(_Proposal(max(self.ours, stepped.price))).price
            proposal = self._clear_of_shipping(self._with_ending(stepped), highest=highest)
        if out_of_reach:
            proposal = _Proposal(proposal.price, (*proposal.limits, Limit.CANNOT_WIN))
        return self._above_floor(proposal, floor)

    def _held(self) -> _Proposal:
        """Keep our price, unless it is over the ceiling."""
        proposal = self._under_own_ceiling(_Proposal(self.ours))
        return _Proposal(self.ours) if self._is_too_small_a_move(proposal.price) else self._within_step(proposal)

    def _by_strategy(self, figure: Decimal) -> Decimal:
        """Return the price that the strategy asks for against a rival's figure."""
        policy = self.policy
        offset = policy.offset_amount + figure * policy.offset_share
        if policy.strategy == "undercut":
            offset = -(policy.undercut_amount or figure * policy.undercut_share)
        target = Money(figure + offset, self.currency).rounded(ROUND_FLOOR)
        price = self.comparison.shelf_price_for(target)
        return price if price > 0 else self.comparison.shelf_price_for(figure)

    def _is_out_of_reach(self, floor: Decimal | None) -> bool:
        """Tell whether even the lowest price allowed loses against what we follow, and is over what we aim at."""
        if self.wanted <= 0:  # our shipping alone costs more than their figure
            return True
        return floor is not None and floor > self.wanted and self._verdict_at(floor) is Verdict.LOSE

    def _under_own_ceiling(self, proposal: _Proposal) -> _Proposal:
        ceiling = ceiling_of(self.comparison.product, self.policy)
        if ceiling and ceiling < proposal.price:
            return _Proposal(Money(ceiling, self.currency).rounded(ROUND_FLOOR), (Limit.CEILING,))
        return proposal

    def _under_ceilings(self, proposal: _Proposal) -> _Proposal:
        """Stop a raise at the lowest of its ceilings. A silent rival that beat us, followed or not, allows none."""
        if not self.policy.raise_prices:
            return _Proposal(self.ours)
        if silent_rivals_that_beat(self.comparison.delivered(self.ours), self.comparison.quotes, self.today):
            return _Proposal(self.ours, (Limit.SILENT_RIVAL,))
        lowest = min(self._ceilings_of_a_raise(), default=None)
        if lowest is None or lowest.price >= proposal.price:
            return proposal
        return _Proposal(max(lowest.price, self.ours), lowest.limits)

    def _ceilings_of_a_raise(self) -> Iterator[_Proposal]:
        comparison = self.comparison
        for _, figure in prices_of_silent_rivals(quotes_followed(comparison, self.policy), self.today):
            yield _Proposal(self._by_strategy(figure), (Limit.SILENT_RIVAL,))
        for quote in comparison.quotes:
            deal = quote.best_deal
            if quote.standing is Standing.COUNTS and deal and deal.promotion:
                yield _Proposal(self._under_promotion(deal.total), (Limit.PROMOTION,))
            elif quote.standing in SILENT:
                remembered = last_promotion_price(quote, self.today)
                if remembered:
                    yield _Proposal(self._under_promotion(remembered), (Limit.SILENT_RIVAL,))
        row = comparison.product.shop_row
        if row and row.regular_price:  # shops refuse a sale price that is no lower
            yield _Proposal(row.regular_price - smallest_coin(self.currency), (Limit.REGULAR_PRICE,))

    def _under_promotion(self, figure: Decimal) -> Decimal:
        return min(self._by_strategy(figure), self.comparison.shelf_price_for(figure))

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
        """Round down to an ending. That never takes a cut past `max_step`, nor turns a raise into a cut.

        Nor does it deepen a cut by more than a tie's width under the price that the strategy asks for.
        """
        target = proposal.price
        price = ending_below(target, self.policy.endings)
        if not price or target - price > target * MAX_ENDING_SHARE:
            return proposal
        limits = proposal.limits
        step = self._largest_step()
        if step is not None and self.ours - price > step:
            above = ending_above(self.ours - step, self.policy.endings)
            price = above if above and above < self.ours else target
            limits = (Limit.STEP,)
        if target >= self.ours:
            return _Proposal(max(price, self.ours), limits)
        if price < min(target, self.wanted) * (1 - TIE):
            return proposal
        return _Proposal(price, limits)

    def _clear_of_shipping(self, proposal: _Proposal, *, highest: Decimal) -> _Proposal:
        """Avoid a price so little under our threshold of free shipping that a shopper pays more than at it."""
        shipping = self.comparison.our_shipping
        if proposal.price == self.ours or shipping is None or shipping.free_from is None:
            return proposal
        if not proposal.price < shipping.free_from < self.comparison.delivered(proposal.price):
            return proposal
        if shipping.free_from <= highest:
            return _Proposal(shipping.free_from, (Limit.FREE_SHIPPING,))
        if proposal.price > self.ours:
            return _Proposal(max(self.ours, shipping.free_from - shipping.cost), (Limit.FREE_SHIPPING,))
        return proposal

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
        if Limit.CANNOT_WIN in proposal.limits:
            limits.append(Limit.CANNOT_WIN)
        return _Proposal(price, tuple(limits) or (Limit.FLOOR,))

    def _price_on_floor(self, floor: Decimal) -> Decimal:
        """Return the floor, with an ending if that costs no verdict. A small cut that gains none is left out."""
        price = floor
        above = ending_above(floor, self.policy.endings)
        if above and self._same_verdict(above, floor) and above - floor <= floor * MAX_ENDING_SHARE:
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
        return self._verdict_at(first) is self._verdict_at(second)

    def _verdict_at(self, price: Decimal) -> Verdict:
        return Verdict.of(self.comparison.delivered(price), self.theirs)
