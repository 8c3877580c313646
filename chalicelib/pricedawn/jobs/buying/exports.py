"""The buyers' tables for `export`, and the workbooks that go with two of them."""

from collections.abc import Iterator

from pricedawn.compare.renegotiation import most_at_stake_first, requests_by_supplier
from pricedawn.jobs.buying.drafts import current_orders
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.model.opportunity import Opportunities
from pricedawn.report.message import Attachment
from pricedawn.report.supplier_records import loss_records, option_records, order_records
from pricedawn.report.supplier_workbooks import order_workbook, request_workbook

Records = Iterator[dict[str, object]]


def suppliers_side_by_side(context: Context, found: Opportunities) -> Records:
    for product in found.products:
        yield from option_records(product, found.currency)


def needed_costs(context: Context, found: Opportunities) -> Records:
    for product in most_at_stake_first(found.products):
        yield from loss_records(product, found.currency)


def order_lines(context: Context, found: Opportunities) -> Records:
    drafted = current_orders(context, found)
    for order in drafted.orders:
        yield from order_records(order, found.currency, is_suggestion=drafted.is_suggestion)


def request_workbooks(context: Context, found: Opportunities) -> Iterator[Attachment]:
    words = shop_wording(context.settings)
    for supplier, requests in requests_by_supplier(most_at_stake_first(found.products)).items():
        yield request_workbook(requests, supplier=supplier, shop=found.shop, day=found.day, words=words)


def order_workbooks(context: Context, found: Opportunities) -> Iterator[Attachment]:
    words = shop_wording(context.settings)
    for order in current_orders(context, found).orders:
        yield order_workbook(order, shop=found.shop, day=found.day, words=words)
