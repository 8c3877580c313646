"""Check the prices that a person chose, and enter them in the ledger as one batch."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, timedelta
from decimal import Decimal

from pricedawn.compare.advice import ceiling_of
from pricedawn.compare.still_holds import facts_behind
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.jobs.pricing.stale_suggestions import stale_suggestions
from pricedawn.jobs.pricing.todo_list import Todo, answer_unless_answered
from pricedawn.language.errors import UserError
from pricedawn.language.problem import Problem
from pricedawn.model.answer import Answer, AnswerKind
from pricedawn.model.ledger import ApprovedPrice, Batch, Evidence
from pricedawn.model.product import Product
from pricedawn.model.todo import Suggestion
from pricedawn.report.clipping import clip
from pricedawn.report.wording import Wording
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import APPROVED_PRICES, BATCHES
from pricedawn.text.typed_price import read_typed_price

MOST_PRICES_AT_ONCE = 10_000
"""In one batch, or in the files of one filter."""

FAR_SHARE = Decimal("0.25")
"""A typed price this far outside the span from our price to the suggested one may be a slip of the finger."""

APPROVAL_HIDES_FOR = timedelta(days=7)
"""If the catalogue still has the old price by then, the suggestion returns."""


@dataclass(frozen=True, kw_only=True)
class Choice:
    """A row that a person ticked."""

    sku: str
    typed: str | None = None  # None: the suggested price
    version: str | None = None  # of the suggestion that the person saw; None means the latest


@dataclass(frozen=True, kw_only=True)
class CheckedChoice:
    """A choice with what stands in its way, if anything does."""

    choice: Choice
    row: Suggestion | None = None
    product: Product | None = None
    price: Decimal | None = None
    refusal: Problem | None = None  # the row can't be approved at any price
    mistake: Problem | None = None  # the typed price can't be used
    warning: Problem | None = None  # the price needs a second yes


def check_choices(context: Context, todo: Todo, choices: Sequence[Choice]) -> list[CheckedChoice]:
    """Read each choice's price, and hold it against the catalogue and the rival as they are now. It changes nothing."""
    if len(choices) > MOST_PRICES_AT_ONCE:
        raise UserError(Problem.of("todo.too_many", most=MOST_PRICES_AT_ONCE))
    by_sku = {choice.sku: choice for choice in choices}
    rows = {row.sku: row for row in todo.list.suggestions if row.sku in by_sku}
    products = {product.sku: product for product in load_catalog(context).products}
    stale = stale_suggestions(context, todo.list, list(rows.values()), products=products)
    words = shop_wording(context.settings)
    checked = []
    for sku, choice in by_sku.items():
        row = rows.get(sku)
        refusal = _refusal(choice, row, todo.answers.get(sku)) or stale.get(sku)
        entry = CheckedChoice(choice=choice, row=row, product=products.get(sku), refusal=refusal)
        if row and entry.product and not refusal:
            policy = context.settings.pricing.policy_of(entry.product, words.currency)
            entry = _with_price(entry, row, words, ceiling=ceiling_of(entry.product, policy))
        checked.append(entry)
    return checked


def approve(context: Context, todo: Todo, checked: Sequence[CheckedChoice], *, by: str | None) -> Batch | None:
    """Enter the choices that have a price as a new batch. The caller has had their warnings confirmed.

    A row that someone has answered meanwhile is left out. If all are, as on a double tap, it gives None.
    """
    now = context.clock.now()
    batch_id = f"{now.astimezone(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    prices = {}
    answers = {}
    for entry in checked:
        row = entry.row
        if not (row and entry.product and entry.price):
            continue
        prices[row.sku] = ApprovedPrice(
            batch=batch_id,
            sku=row.sku,
            title=row.title,
            old_price=row.our_price,
            new_price=entry.price,
            evidence=_evidence(todo, row),
            vat=entry.product.vat,
            entered_net=entry.product.entered_net,
            shop_row=entry.product.shop_row,
        )
        answers[row.sku] = Answer(
            row=row.sku,
            kind=AnswerKind.APPROVED,
            by=by,
            at=now,
            until=context.today + APPROVAL_HIDES_FOR,
            facts=facts_behind(AnswerKind.APPROVED, our_price=row.our_price, rival=row.rival_facts),
            batch=batch_id,
        )
    ours = answer_unless_answered(context, todo, answers)
    if not ours:
        return None
    context.store.put(APPROVED_PRICES, [prices[sku] for sku in ours])
    batch = Batch(id=batch_id, approved_by=by, approved_at=now, currency=todo.list.currency, size=len(ours))
    return context.store.update(BATCHES, CONTROL, batch_id, lambda _: batch)  # last, so that a listed batch is whole


def _refusal(choice: Choice, row: Suggestion | None, answer: Answer | None) -> Problem | None:
    if not row:
        return Problem.of("todo.no_suggestion")
    if answer and answer.batch:
        return Problem.of("todo.already_approved", batch=answer.batch)
    if answer:
        return Problem.of("todo.put_aside")
    if choice.version not in (None, row.version):
        return Problem.of("todo.newer_suggestion")
    return None


def _with_price(entry: CheckedChoice, row: Suggestion, words: Wording, *, ceiling: Decimal | None) -> CheckedChoice:
    typed = entry.choice.typed
    price = row.price if typed is None else read_typed_price(typed, words.currency, near=row.price)
    if price is None:
        mistake = Problem.of("todo.not_a_price", text=clip(typed or "", 40), example=words.money(row.price))
        return replace(entry, mistake=mistake)
    if price == row.our_price:
        return replace(entry, mistake=Problem.of("todo.same_price"))
    return replace(entry, price=price, warning=_warning(row, price, words, ceiling=ceiling))


def _warning(row: Suggestion, price: Decimal, words: Wording, *, ceiling: Decimal | None) -> Problem | None:
    if row.floor and price < row.floor:
        return Problem.of("todo.under_floor", price=words.money(price), floor=words.money(row.floor))
    low, high = sorted((row.our_price, row.price))
    if price < low * (1 - FAR_SHARE) or price > high * (1 + FAR_SHARE):
        return Problem.of("todo.far", price=words.money(price), suggested=words.money(row.price))
    if ceiling and price > max(ceiling, row.price):  # the floor or a step may hold the suggested price over it
        return Problem.of("todo.over_ceiling", price=words.money(price), ceiling=words.money(ceiling))
    return None


def _evidence(todo: Todo, row: Suggestion) -> Evidence:
    return Evidence(
        day=todo.list.day,
        suggested_price=row.price,
        rival=row.rival,
        rival_price=row.rival_price,
        rival_terms=row.rival_terms,
        rival_url=row.rival_url,
        rival_seen_at=row.rival_seen_at,
        floor=row.floor,
        rule=row.rule,
    )
