"""Snooze or dismiss suggestions, and bring them back."""

from collections.abc import Iterable
from datetime import date, timedelta

from pricedawn.compare.still_holds import facts_behind
from pricedawn.jobs.context import Context
from pricedawn.jobs.pricing.todo_list import Todo, answer_unless_answered, price_answers
from pricedawn.model.answer import Answer, AnswerKind
from pricedawn.model.todo import SNOOZE_DAYS, Suggestion


def snooze(context: Context, todo: Todo, rows: Iterable[Suggestion], *, by: str | None, days: int = SNOOZE_DAYS) -> int:
    """Keep the rows off the list for some days, whatever their rivals do. Say how many had no answer yet."""
    until = context.today + timedelta(days=days)
    answers = {row.sku: _answer(context, row, AnswerKind.SNOOZED, by=by, until=until) for row in rows}
    return len(answer_unless_answered(context, todo, answers))


def dismiss(context: Context, todo: Todo, rows: Iterable[Suggestion], *, by: str | None) -> int:
    """Keep each row off the list until the rival that it follows moves. Say how many had no answer yet."""
    answers = {row.sku: _answer(context, row, AnswerKind.DISMISSED, by=by, until=None) for row in rows}
    return len(answer_unless_answered(context, todo, answers))


def bring_back(context: Context, todo: Todo, rows: Iterable[Suggestion]) -> int:
    """Undo a snooze or a dismissal, and say of how many rows. An approval ends only with its batch."""
    skus = [row.sku for row in rows if row.sku in todo.answers]
    left = price_answers(context).change(skus, lambda _, answer: answer if answer and answer.batch else None)
    return len(skus) - len(left)


def _answer(context: Context, row: Suggestion, kind: AnswerKind, *, by: str | None, until: date | None) -> Answer:
    facts = facts_behind(kind, our_price=row.our_price, rival=row.rival_facts)
    return Answer(row=row.sku, kind=kind, by=by, at=context.clock.now(), until=until, facts=facts)
