"""Keep the morning's suggestions, and read them back with people's answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from pricedawn.compare.morning_summary import is_worth_doing
from pricedawn.compare.still_holds import answer_holds, rival_facts
from pricedawn.jobs.answers import StoredAnswers
from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.jobs.morning.mailing import shop_wording
from pricedawn.model.answer import Answer
from pricedawn.model.comparison import Comparison
from pricedawn.model.todo import Suggestion, TodoList
from pricedawn.report.clipping import clip
from pricedawn.report.deals import followed_terms_sentence
from pricedawn.report.sentences import check_sentence, limits_sentence
from pricedawn.report.wording import Wording
from pricedawn.store import file_names
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.ledger import BATCHES
from pricedawn.text.names import name_key

_BATCH_IS_STORED_WITHIN = timedelta(minutes=5)  # of its answers; after that, whoever was storing it has died


@dataclass(frozen=True)
class Todo:
    """The latest list, and the answers that hold for it."""

    list: TodoList
    answers: dict[str, Answer]  # by SKU


def price_answers(context: Context) -> StoredAnswers:
    return StoredAnswers(context.store, "prices")


def load_todo(context: Context) -> Todo | None:
    """Read the latest morning's list. Give None if there has been none in the shop's currency."""
    todo_list = _list_file(context).read_once()
    if not todo_list or todo_list.currency != context.settings.shop.currency:
        return None
    return Todo(todo_list, _answers_in_force(context, todo_list.suggestions, price_answers(context).read()))


def keep_todo(context: Context, ranked: Sequence[Comparison], *, warning: str = "") -> frozenset[str]:
    """Store the morning's suggestions, and give the SKUs of those that someone has answered.

    With a `warning`, the list can be read but nothing on it can be approved.
    """
    words = shop_wording(context.settings)
    vat = context.settings.shop.vat
    suggestions = tuple(_suggestion(comparison, words, vat) for comparison in ranked if comparison.suggested_price)
    currency = context.settings.shop.currency
    todo_list = TodoList(
        day=context.today, made_at=context.clock.now(), currency=currency, suggestions=suggestions, warning=warning
    )
    _list_file(context).write(todo_list)
    answers = price_answers(context).read()
    _forget_ended_answers(context, ranked, answers)
    return frozenset(_answers_in_force(context, suggestions, answers))


def _answers_in_force(
    context: Context, suggestions: Iterable[Suggestion], stored: dict[str, Answer]
) -> dict[str, Answer]:
    """Give, by SKU, those of the stored answers that keep a suggestion off the list."""
    today = context.today
    batches = context.store.get_many(BATCHES, CONTROL, {answer.batch for answer in stored.values() if answer.batch})
    long_ago = context.clock.now() - _BATCH_IS_STORED_WITHIN
    in_force = {}
    for row in suggestions:
        answer = stored.get(row.sku)
        if not answer or not answer_holds(answer, our_price=row.our_price, rival=row.rival_facts, today=today):
            continue
        batch = batches.get(answer.batch or "")
        was_undone = batch and batch.undo
        was_never_stored = answer.batch and not batch and answer.at < long_ago
        if not was_undone and not was_never_stored:
            in_force[row.sku] = answer
    return in_force


def answer_unless_answered(context: Context, todo: Todo, answers: Mapping[str, Answer]) -> list[str]:
    """Store these answers, by SKU, except where an earlier one holds. Give the SKUs of those that were stored."""
    stored = price_answers(context)
    before = stored.read()
    rows = [row for row in todo.list.suggestions if row.sku in answers]
    free = answers.keys() - _answers_in_force(context, rows, before).keys()

    def unless_raced(sku: str, current: Answer | None) -> Answer | None:
        return answers[sku] if current in (None, before.get(sku)) else current

    after = stored.change(free, unless_raced)
    return [sku for sku, answer in after.items() if answer == answers[sku]]


def _forget_ended_answers(context: Context, comparisons: Iterable[Comparison], answers: dict[str, Answer]) -> None:
    """Delete the answers whose day has come or whose rival has moved, so that they don't revive if it moves back."""
    today = context.today
    ended = {sku for sku, answer in answers.items() if answer.has_expired(today)}
    for comparison in comparisons:
        product = comparison.product
        answer = answers.get(product.sku)
        if not answer or not comparison.quotes:
            continue
        rivals = [rival_facts(quote, comparison.currency) for quote in comparison.quotes]
        if not any(answer_holds(answer, our_price=product.price, rival=rival, today=today) for rival in rivals):
            ended.add(product.sku)

    def unless_answered_again(sku: str, answer: Answer | None) -> Answer | None:
        return None if answer == answers[sku] else answer

    price_answers(context).change(ended, unless_answered_again)


def _suggestion(comparison: Comparison, words: Wording, shop_vat: Decimal) -> Suggestion:
    product = comparison.product
    advice = comparison.advice
    assert advice
    quote = advice.against
    assert advice.price
    assert product.price
    assert quote.price
    title = clip(product.title or product.sku)
    return Suggestion(
        sku=product.sku,
        title=title,
        brand=product.brand,
        category=product.category,
        tags=product.tags,
        search_text=name_key(product.searched_text),
        our_price=product.price,
        price=advice.price,
        floor=advice.floor,
        cost=product.cost,
        vat=product.vat_or(shop_vat),
        cannot_win=not is_worth_doing(comparison),
        rule=advice.rule,
        note=f"{limits_sentence(comparison, words)} {check_sentence(comparison, words)}".strip(),
        rival=quote.site_name,
        rival_price=quote.price,
        rival_terms=followed_terms_sentence(comparison, quote, words),
        rival_url=quote.offer.url,
        rival_seen_at=quote.offer.seen_at,
        site=quote.offer.site,
        offer_id=quote.offer.external_id,
        rival_facts=rival_facts(quote, comparison.currency),
    )


def _list_file(context: Context) -> KeptFile[TodoList]:
    return KeptFile(context.files, file_names.TODO_LIST, TodoList)
