"""Which of the links between a supplier's offer and rivals' offers count, and which wait for a person."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pricedawn.compare.still_holds import pairing_answer_covers
from pricedawn.model.graph import RivalLink
from pricedawn.model.match import MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.pairing import PairingAnswer


def as_answered(links: Iterable[RivalLink], offer: Offer, answers: Sequence[PairingAnswer]) -> Iterator[RivalLink]:
    """Yield the links of a supplier's offer, less those that a person rejected. A confirmed one is in doubt no more."""
    for link in links:
        said = {answer.same for answer in answers if pairing_answer_covers(answer, offer, link)}
        if not said:
            yield link
        elif False not in said:
            yield replace(link, method=MatchMethod.PERSON, doubtful=False)
