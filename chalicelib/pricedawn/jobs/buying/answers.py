"""Read what buyers have answered, and leave those rows out of a report."""

from collections.abc import Iterable
from dataclasses import replace

from pricedawn.compare.still_holds import buying_answer_holds, facts_of_opportunity
from pricedawn.jobs.answers import StoredAnswers
from pricedawn.jobs.context import Context
from pricedawn.model.opportunity import Opportunities
from pricedawn.model.pairing import PairingAnswer
from pricedawn.store.tables.supply import PAIRING_ANSWERS


def row_answers(context: Context) -> StoredAnswers:
    return StoredAnswers(context.store, "buying")


def pairing_answers(context: Context, suppliers: Iterable[str]) -> dict[str, PairingAnswer]:
    """Give the answers about these suppliers' listings, by the pairing's key."""
    return {answer.pairing.key: answer for site in suppliers for answer in context.store.query(PAIRING_ANSWERS, site)}


def without_answered(context: Context, found: Opportunities) -> Opportunities:
    """Leave out the rows that are dismissed or ordered, and count them."""
    answers = row_answers(context).read()
    if not answers:
        return found
    today = context.today
    rows = []
    for row in found.rows:
        answer = answers.get(row.key)
        if not answer or not buying_answer_holds(answer, facts=facts_of_opportunity(row), today=today):
            rows.append(row)
    return replace(found, rows=tuple(rows), answered=len(found.rows) - len(rows))


def forget_expired_answers(context: Context) -> None:
    """Delete the answers whose day has come. One that is given meanwhile stays."""
    answers = row_answers(context)
    today = context.today
    expired = {key: answer for key, answer in answers.read().items() if answer.has_expired(today)}
    answers.change(expired, lambda key, stored: None if stored == expired[key] else stored)
