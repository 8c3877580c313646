"""Apply or undo a few rows of a batch: read, compare, note the intent, write, and read back.

No platform can write a price only if it is unchanged. So each write is noted in the ledger before it is sent, and a run
that finds such a note asks the shop what became of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from pricedawn.jobs.catalog.own_shop import platform_id_of
from pricedawn.jobs.context import Context
from pricedawn.language.problem import Problem
from pricedawn.model.entered_price import entered_price, shelf_price_of
from pricedawn.model.ledger import ApprovedPrice, Outcome, Result, Task
from pricedawn.model.money import Money
from pricedawn.model.product import Product
from pricedawn.model.sale_harm import harm_to_sale
from pricedawn.model.shop_price import ShopPrice
from pricedawn.platforms.price_api import PriceApi, ShopError, WantedItem
from pricedawn.store.tables.ledger import APPROVED_PRICES

_SECONDS_FOR_A_LOST_WRITE = 15  # the shop may still be working on a request whose answer never came


@dataclass(frozen=True, kw_only=True)
class _Write:
    row: ApprovedPrice
    before: ShopPrice
    figure: Decimal


@dataclass(frozen=True, kw_only=True)
class RowWriter:
    context: Context
    shop: PriceApi
    task: Task
    currency: str

    def do(self, rows: Sequence[ApprovedPrice]) -> None:
        """Give each row an outcome. Raises ShopError if the shop stops us, after recording what is known."""
        found = self._read_first(rows)
        writes = []
        noted = []
        for row in rows:
            outcome = self._decide(row, found[row.sku])
            noted.append(row.with_outcome(self.task, outcome))
            if outcome.result is Result.STARTED and outcome.before and outcome.figure:
                writes.append(_Write(row=row, before=outcome.before, figure=outcome.figure))
        self.context.store.put(APPROVED_PRICES, noted)
        if writes:
            self._write_and_read_back(writes)

    def _read_first(self, rows: Sequence[ApprovedPrice]) -> dict[str, list[ShopPrice]]:
        """Give, by SKU, the items that each row may mean. One that we have written to is asked for by its id."""
        known = {}
        wanted = []
        for row in rows:
            if row.applied and row.applied.before and row.applied.may_have_changed_the_shop:
                known[row.sku] = row.applied.before
            else:
                item_id = platform_id_of(self.context, row.sku)
                wanted.append(WantedItem(sku=row.sku, shop_row=row.shop_row, item_id=item_id))
        found = self.shop.find(wanted) if wanted else {}
        current = self.shop.read(list(known.values())) if known else {}
        for sku, price in known.items():
            found[sku] = [current[price.item_id]] if price.item_id in current else []
        return found

    def _decide(self, row: ApprovedPrice, matches: list[ShopPrice]) -> Outcome:
        """Say what to do with the row. STARTED means: write it."""
        now = self.context.clock.now()
        earlier = row.outcome_of(self.task)
        if not matches:
            missing = Outcome(result=Result.FAILED, at=now, problem=Problem.of("apply.not_found"))
            if earlier:  # the product may come back with our price, which an undo must then know of
                return replace(missing, before=earlier.before, figure=earlier.figure)
            return missing
        if len(matches) > 1:
            return Outcome(result=Result.FAILED, at=now, problem=Problem.of("apply.several", count=len(matches)))
        held = matches[0]
        figure = self._figure_to_write(row)
        seen = Outcome(result=Result.SKIPPED, at=now, shop_price=self._shelf_price(row, held.figure))

        if earlier and earlier.before and earlier.may_have_changed_the_shop:
            if held.figure == figure:
                return replace(seen, result=Result.WRITTEN, before=earlier.before, figure=figure)
            if held.figure == earlier.figure:  # what the shop made of our figure, and would make of it again
                return replace(earlier, at=now)
            is_edited = held.figure == earlier.before.figure and held.modified != earlier.before.modified
            if earlier.result is Result.STARTED and is_edited:
                # Our write may have arrived, and a person may have put the old price back.
                return replace(seen, result=Result.FAILED, problem=Problem.of("apply.edited_meanwhile"))

        reason = self._reason_to_skip(row, held, figure)
        if reason:
            return replace(seen, problem=reason)
        return replace(seen, result=Result.STARTED, before=held, figure=figure)

    def _figure_to_write(self, row: ApprovedPrice) -> Decimal:
        if self.task is Task.APPLY:
            return entered_price(_product_of(row), row.new_price, self.currency)
        before = row.applied and row.applied.before
        assert before
        assert before.figure
        return before.figure

    def _reason_to_skip(self, row: ApprovedPrice, held: ShopPrice, figure: Decimal) -> Problem | None:
        if held.figure == figure:
            return Problem.of("apply.already")
        if not self._is_as_expected(row, held):
            return Problem.of("apply.changed")
        sale_is_over = held.sale_ends and held.sale_ends < self.context.clock.now()
        sale_price = None if sale_is_over else held.sale_price
        harm = harm_to_sale(figure, regular_price=held.regular_price, sale_price=sale_price)
        if harm:
            return harm
        if figure != round(figure, self.shop.most_decimals):
            return Problem.of("apply.too_many_decimals")
        return None

    def _is_as_expected(self, row: ApprovedPrice, held: ShopPrice) -> bool:
        """Tell whether the shop has the price that the person saw, or for an undo the one that we left there."""
        if self.task is Task.UNDO:
            return row.applied is not None and held.figure == row.applied.figure
        return self._shelf_price(row, held.figure) == Money(row.old_price, self.currency).rounded()

    def _write_and_read_back(self, writes: list[_Write]) -> None:
        refusals: dict[str, str] = {}
        stop = None
        try:
            refusals.update(self.shop.write([(write.before, write.figure) for write in writes]))
        except ShopError as error:
            stop = error
            if not error.is_refusal:
                self.context.clock.sleep(_SECONDS_FOR_A_LOST_WRITE)
        current = self.shop.read([write.before for write in writes])

        rows = []
        for write in writes:
            item_id = write.before.item_id
            outcome = self._read_back(write, current.get(item_id), refusal=refusals.get(item_id), stop=stop)
            rows.append(write.row.with_outcome(self.task, outcome))
        self.context.store.put(APPROVED_PRICES, rows)
        all_arrived = all(current.get(write.before.item_id, write.before).figure == write.figure for write in writes)
        if stop and not all_arrived:
            raise stop

    def _read_back(
        self, write: _Write, held: ShopPrice | None, *, refusal: str | None, stop: ShopError | None
    ) -> Outcome:
        """Judge a write by what the shop holds now, whatever it answered."""
        now = self.context.clock.now()
        if not held:  # the write may have arrived, so an undo must look at this row too
            problem = Problem.of("apply.not_found")
            return Outcome(result=Result.FAILED, at=now, problem=problem, before=write.before, figure=write.figure)
        shop_price = self._shelf_price(write.row, held.figure)
        failed = Outcome(result=Result.FAILED, at=now, shop_price=shop_price, before=write.before, figure=held.figure)
        if held.figure == write.figure:
            return replace(failed, result=Result.WRITTEN)
        if held.figure != write.before.figure:
            return replace(failed, problem=Problem.of("apply.kept_another"))
        if refusal:
            return replace(failed, problem=Problem.of("apply.item_refused", message=refusal))
        if not stop:  # a cache may have answered, so an undo must look at this row too
            return replace(failed, figure=write.figure, problem=Problem.of("apply.not_kept"))
        if stop.is_refusal:
            return replace(failed, problem=stop.problem)
        return replace(failed, result=Result.STARTED, figure=write.figure, problem=Problem.of("apply.unconfirmed"))

    def _shelf_price(self, row: ApprovedPrice, figure: Decimal | None) -> Decimal | None:
        return None if figure is None else shelf_price_of(_product_of(row), figure, self.currency)


def _product_of(row: ApprovedPrice) -> Product:
    """Give as much of the product as it takes to go between a shelf price and the shop's figure."""
    return Product(sku=row.sku, title=row.title, vat=row.vat, entered_net=row.entered_net)
