"""Which of the links between a supplier's offer and rivals' offers count, and which wait for a person."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from pricedawn.compare.still_holds import pairing_answer_covers
from pricedawn.model.graph import RivalLink
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.pairing import PairingAnswer
from pricedawn.text.cases import case_in
from pricedawn.text.contents import contents_of, count_in
from pricedawn.text.tokens import atoms, fold

_FIRM_CHANCE = 0.95  # rows are ranked by margin, and a wrong match often has the widest
_SMALLEST_SURE_CASE = 6  # shops often sell a smaller pack whole, and leave its count out of the title
_SAME_CONTENTS = Decimal("1.05")  # as between ounces and the millilitres that they are rounded to


def is_firm(chance: float, supplied_title: str, other_title: str, *, threshold: float | None) -> bool:
    """Tell whether a pair that the matcher accepted by its text is sure enough to buy on.

    `threshold` is the least chance, if the settings fix it.
    """
    case = case_in(supplied_title)
    if case and case.units >= _SMALLEST_SURE_CASE and count_in(other_title) != case.units:
        supplied_title = case.unit_title
    if not _same_quantity(supplied_title, other_title):
        return False
    same_words = set(atoms(fold(supplied_title))) == set(atoms(fold(other_title)))
    return same_words or chance >= (threshold or _FIRM_CHANCE)


def _same_quantity(first_title: str, second_title: str) -> bool:
    if count_in(first_title) != count_in(second_title):
        return False
    first, second = contents_of(first_title), contents_of(second_title)
    if not first or not second or first.unit != second.unit:
        return True
    return max(first.amount, second.amount) <= min(first.amount, second.amount) * _SAME_CONTENTS


def as_answered(links: Iterable[RivalLink], offer: Offer, answers: Sequence[PairingAnswer]) -> Iterator[RivalLink]:
    """Yield the links of a supplier's offer, less those that a person rejected. A confirmed one is in doubt no more."""
    for link in links:
        said = {answer.same for answer in answers if pairing_answer_covers(answer, offer, link)}
        if not said:
            yield link
        elif False not in said:
            yield replace(link, method=MatchMethod.PERSON, doubtful=False)
