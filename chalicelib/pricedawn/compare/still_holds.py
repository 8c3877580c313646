"""Whether a stored match, or something that a person decided, still holds for an offer as it is today.

Every reader of matches and decisions asks here, so a corrected barcode takes effect before matching has run again.
"""

from datetime import date
from decimal import Decimal

from pricedawn.compare.cases import unit_barcode
from pricedawn.model.address import digest
from pricedawn.model.alert import MovedOffer
from pricedawn.model.answer import Answer, AnswerKind
from pricedawn.model.comparison import Quote
from pricedawn.model.equivalent import Equivalent
from pricedawn.model.graph import RivalLink
from pricedawn.model.gtin import Gtin, is_global
from pricedawn.model.match import Match, MatchKind, MatchMethod
from pricedawn.model.offer import Offer
from pricedawn.model.opportunity import Opportunity
from pricedawn.model.override import ClearedDoubt
from pricedawn.model.pairing import PairingAnswer
from pricedawn.model.review import Decision
from pricedawn.model.trail import PriceRun
from pricedawn.text.contents import same_sizes, size_ratio


def barcode_changed(then: Gtin | None, now: Gtin | None) -> bool:
    """Tell whether an offer now has another barcode, and so is another product. Gaining or losing one is no change."""
    return bool(then and now and then != now)


def barcodes_conflict(ours: Gtin | None, theirs: Gtin | None, *, by_the_unit: bool = False) -> bool:
    """Tell whether two barcodes name different products. A shop's own in-store codes say nothing.

    `by_the_unit` is for suppliers, where a case's barcode stands for that of the unit inside.
    """
    if not (ours and theirs and is_global(ours) and is_global(theirs)):
        return False
    if by_the_unit:
        return unit_barcode(ours) != unit_barcode(theirs)
    return ours != theirs


def match_holds(match: Match, *, our_gtin: Gtin | None, offer_gtin: Gtin | None, by_the_unit: bool = False) -> bool:
    """Tell whether a match holds under today's barcodes.

    Two different barcodes are one product only if a person said so, or the matcher did with these very two before it.
    """
    if barcode_changed(match.offer_gtin, offer_gtin):
        return False
    if match.kind is not MatchKind.IDENTICAL or match.method is MatchMethod.PERSON:
        return True
    if match.method is MatchMethod.TWIN or (match.our_gtin and match.offer_gtin):
        return not barcode_changed(match.our_gtin, our_gtin)
    return not barcodes_conflict(our_gtin, offer_gtin, by_the_unit=by_the_unit)


def decision_in_force(decision: Decision | None, offer_gtin: Gtin | None) -> Decision | None:
    """Return a person's yes or no, or None if the offer's barcode has changed since the person saw it."""
    if decision is None or barcode_changed(decision.offer_gtin, offer_gtin):
        return None
    return decision


def size_ratio_in_force(equivalent: Equivalent, *, our_title: str, offer: Offer) -> Decimal | None:
    """Return how much an equivalent listing holds today for each of ours, or None if the declaration no longer holds.

    A ratio that came from the titles follows them. One that was typed holds only while they state the same sizes.
    """
    if barcode_changed(equivalent.offer_gtin, offer.gtin):
        return None
    if same_sizes(equivalent.our_title, our_title) and same_sizes(equivalent.their_title, offer.title):
        return equivalent.size_ratio
    if equivalent.ratio_was_typed:
        return None
    return size_ratio(ours=our_title, theirs=offer.title)


def price_check_holds(check: ClearedDoubt | None, offer: Offer | MovedOffer) -> bool:
    """Tell whether the offer has asked the price that a person checked ever since. One that came back is a new one."""
    if check is None or check.price_moves != offer.price_moves:
        return False
    return check.price == offer.price and check.currency == offer.currency


def is_vouched_for(check: ClearedDoubt | None, offer: Offer) -> bool:
    return check is not None and not check.wrong and price_check_holds(check, offer)


def is_marked_wrong(check: ClearedDoubt | None, offer: Offer | MovedOffer) -> bool:
    return check is not None and check.wrong and price_check_holds(check, offer)


def run_was_checked(check: ClearedDoubt, run: PriceRun, offer: Offer) -> bool:
    """Tell whether these past days had the price that a person checked, and not a later return to it."""
    if check.price != run.price or check.currency != run.currency:
        return False
    return price_check_holds(check, offer) or check.day is None or run.first <= check.day


def rival_facts(quote: Quote, our_currency: str) -> str:
    """Give a digest of which offer asks what. A foreign price is taken as asked: a new exchange rate is no move."""
    price = quote.price if quote.currency == our_currency else quote.offer.price
    return digest(quote.offer.site, quote.offer.external_id, price and price.normalize(), quote.currency)


def facts_behind(kind: AnswerKind, *, our_price: Decimal | None, rival: str) -> str | None:
    """Give what must stay as it is for an answer to a suggested price to hold. `rival` is from `rival_facts`."""
    if kind is AnswerKind.APPROVED:
        return digest(rival, our_price and our_price.normalize())
    if kind is AnswerKind.DISMISSED:
        return rival
    return None


def answer_holds(answer: Answer, *, our_price: Decimal | None, rival: str, today: date) -> bool:
    """Tell whether an answer still keeps a suggested price off the to-do list."""
    if answer.has_expired(today):
        return False
    return answer.facts == facts_behind(answer.kind, our_price=our_price, rival=rival)


def facts_of_opportunity(row: Opportunity) -> str:
    """Give a digest of which supplier's offer asks what. A new exchange rate is no move, and nor is a rival's price."""
    asked = row.pairing.supplied.price if row.pairing else row.cost and row.cost.price
    return digest(row.supplier_site, row.offer_id, asked and asked.normalize(), row.supplier_currency, row.settled)


def buying_answer_holds(answer: Answer, *, facts: str, today: date) -> bool:
    """Tell whether an answer still keeps an opportunity off the lists. An order stands whatever the suppliers do."""
    if answer.has_expired(today):
        return False
    return answer.kind is AnswerKind.ORDERED or answer.facts == facts


def pairing_answer_holds(answer: PairingAnswer, *, supplier_gtin: Gtin | None, other_gtin: Gtin | None) -> bool:
    """Tell whether both listings are still the products that the person saw."""
    pairing = answer.pairing
    return not (
        barcode_changed(pairing.supplied.gtin, supplier_gtin) or barcode_changed(pairing.other.gtin, other_gtin)
    )


def pairing_answer_covers(answer: PairingAnswer, offer: Offer, link: RivalLink) -> bool:
    """Tell whether an answer about a supplier's offer speaks of this rival's: it is that one, or has its barcode."""
    other = answer.pairing.other
    if answer.pairing.is_with_ours:
        return False
    if not pairing_answer_holds(answer, supplier_gtin=offer.gtin, other_gtin=link.offer_gtin):
        return False
    if (other.site, other.id) == (link.site, link.offer_id):
        return True
    # A "no" despite a shared barcode says that this one listing misuses it, and nothing of the others.
    shared = other.gtin in (offer.gtin, unit_barcode(offer.gtin))
    return bool(other.gtin and is_global(other.gtin) and other.gtin == link.offer_gtin and not shared)
