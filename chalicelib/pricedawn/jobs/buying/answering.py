"""Record and undo a buyer's answers. None of them touches a price, or a match between our catalogue and a rival."""

from collections.abc import Iterable
from datetime import timedelta

from pricedawn.compare.still_holds import buying_answer_holds, facts_of_opportunity, pairing_answer_holds
from pricedawn.jobs.buying.answers import row_answers
from pricedawn.jobs.context import Context
from pricedawn.jobs.review.rejections import PairRecord, find_pair, reject_by_link, take_back
from pricedawn.model.access import Pair
from pricedawn.model.answer import Answer, AnswerKind
from pricedawn.model.match import MatchMethod
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.pairing import Pairing, PairingAnswer
from pricedawn.store.tables.supply import PAIRING_ANSWERS

ORDERED_FOR = timedelta(days=30)  # by then the catalogue should have the product, or its new cost
DISMISSED_FOR = timedelta(days=180)


def dismiss(context: Context, rows: Iterable[Opportunity], *, by: str | None) -> bool:
    """Keep each row off the lists until its supplier's price moves. Tell whether all are now dismissed."""
    return _answer_rows(context, rows, AnswerKind.DISMISSED, by=by, lasts=DISMISSED_FOR)


def mark_ordered(context: Context, rows: Iterable[Opportunity], *, by: str | None) -> bool:
    """Keep each row off the lists for a while, whatever its suppliers do. Tell whether all are now ordered."""
    return _answer_rows(context, rows, AnswerKind.ORDERED, by=by, lasts=ORDERED_FOR)


def bring_back(context: Context, keys: Iterable[str]) -> None:
    """Undo the dismissal or the order of these rows."""
    row_answers(context).change(keys, lambda _key, _answer: None)


def answer_pairing(context: Context, pairing: Pairing, *, same: bool, by: str | None) -> bool:
    """Say whether two listings are one product. If another answer came first, it stays, and False is returned.

    A pair with our catalogue can only be rejected. That is a decision like the review's, so the matcher learns of it.
    """
    answer = PairingAnswer(pairing=pairing, same=same, by=by, at=context.clock.now())

    def unless_answered(stored: PairingAnswer | None) -> PairingAnswer:
        if not stored or not _is_about(stored, pairing):
            return answer
        page_showed_the_yes = stored.same and pairing.method is MatchMethod.PERSON
        return answer if page_showed_the_yes and not same else stored

    if pairing.is_with_ours:
        record = _record_of(context, pairing)
        if same or not record:
            return False
        if not record.rejected:
            context.store.put(PAIRING_ANSWERS, [answer])
            reject_by_link(context, record)
        return True
    return context.store.update(PAIRING_ANSWERS, pairing.supplier, pairing.key, unless_answered).same == same


def undo_pairing(context: Context, pairing: Pairing) -> None:
    """Forget a buyer's answer. A "no" that an editor gave in the review stays."""
    record = _record_of(context, pairing) if pairing.is_with_ours else None
    if record and record.rejection:
        take_back(context, record)
    context.store.delete(PAIRING_ANSWERS, pairing.supplier, [pairing.key])


def _is_about(answer: PairingAnswer, pairing: Pairing) -> bool:
    return pairing_answer_holds(answer, supplier_gtin=pairing.supplied.gtin, other_gtin=pairing.other.gtin)


def _record_of(context: Context, pairing: Pairing) -> PairRecord | None:
    return find_pair(context, Pair(pairing.supplier, pairing.supplied.id, pairing.other.id))


def _answer_rows(
    context: Context, rows: Iterable[Opportunity], kind: AnswerKind, *, by: str | None, lasts: timedelta
) -> bool:
    """Answer the rows that have no answer yet: of two people who answer at once, the first counts."""
    facts = {row.key: facts_of_opportunity(row) for row in rows}
    today = context.today

    def unless_answered(key: str, stored: Answer | None) -> Answer:
        if stored and buying_answer_holds(stored, facts=facts[key], today=today):
            return stored
        return Answer(row=key, kind=kind, by=by, at=context.clock.now(), until=today + lasts, facts=facts[key])

    return all(answer.kind is kind for answer in row_answers(context).change(facts, unless_answered).values())
