"""The last morning's opportunities as they stand after people's answers. Only the rows that are shown get decoded."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pricedawn.compare.still_holds import buying_answer_holds
from pricedawn.jobs.buying.answers import pairing_answers, row_answers
from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.latest_result import LatestResult, latest_result
from pricedawn.jobs.sites import load_suppliers
from pricedawn.model.answer import Answer
from pricedawn.model.opportunity import SECTIONS, Opportunities, Opportunity
from pricedawn.model.pairing import Pairing, PairingAnswer, pairing_key
from pricedawn.store.tables.matches import DECISIONS
from pricedawn.text.names import search_for

ANSWERED_VIEWS = ("ordered", "dismissed")


@dataclass(frozen=True, kw_only=True)
class BuyingList:
    result: LatestResult
    buying: Opportunities  # what the rows rest on, without the rows
    answers: dict[str, Answer]  # that hold, by the row's key
    pairing_answers: dict[str, PairingAnswer]  # the latest first, by the pairing's key
    rejected: frozenset[str]  # the keys of pairings that were rejected since the morning

    def places_by_view(self, *, search: str = "", supplier: str = "") -> dict[str, list[int]]:
        """Sort the rows that fit into their sections, or else under their answers."""
        is_found = search_for(search)
        views: dict[str, list[int]] = {view: [] for view in (*SECTIONS, *ANSWERED_VIEWS)}
        for place, entry in enumerate(self.result.opportunity_entries):
            if entry.pairing in self.rejected or (supplier and entry.supplier != supplier):
                continue
            if is_found(entry.search_text):
                answer = self.answers.get(entry.key)
                views[answer.kind if answer else entry.section].append(place)
        return views

    def unanswered(self, places: Iterable[int]) -> list[int]:
        entries = self.result.opportunity_entries
        return [at for at in places if entries[at].key not in self.answers and entries[at].pairing not in self.rejected]

    def rows_at(self, places: Sequence[int]) -> list[Opportunity]:
        return self.result.opportunities_at(places)

    def rows_with_keys(self, keys: Collection[str]) -> list[Opportunity]:
        """Give these rows in the report's order, less those whose match was rejected."""
        wanted = set(keys)
        entries = enumerate(self.result.opportunity_entries)
        return self.rows_at([at for at, entry in entries if entry.key in wanted and entry.pairing not in self.rejected])

    @property
    def suppliers(self) -> list[str]:
        return sorted({entry.supplier for entry in self.result.opportunity_entries if entry.supplier}, key=str.casefold)

    @property
    def questions(self) -> list[Pairing]:
        """The doubtful pairs that nobody has answered since the morning."""
        answered = {key for key, answer in self.pairing_answers.items() if answer.at >= self.result.made_at}
        return [pairing for pairing in self.buying.questions if pairing.key not in answered]


def load_buying_list(context: Context) -> BuyingList | None:
    """Give None if no morning has looked for opportunities."""
    result = latest_result(context)
    return buying_list_of(context, result) if result else None


def buying_list_of(context: Context, result: LatestResult) -> BuyingList | None:
    """Add people's answers to a morning's result. Give None if that morning did not look for opportunities."""
    if not result.buying:
        return None
    suppliers = [site.key for site in load_suppliers(context)]
    refused_with_ours = {
        pairing_key(site, decision.offer_id, None, decision.sku): decision.decided_at
        for site in suppliers
        for decision in context.store.query(DECISIONS, site)
        if not decision.same
    }
    about_pairings = {
        key: answer
        for key, answer in _latest_first(pairing_answers(context, suppliers).values()).items()
        if not answer.pairing.is_with_ours or key in refused_with_ours  # an editor may have undone it
    }
    refused = {key: answer.at for key, answer in about_pairings.items() if not answer.same} | refused_with_ours
    return BuyingList(
        result=result,
        buying=result.buying,
        answers=_answers_in_force(context, result),
        pairing_answers=about_pairings,
        rejected=frozenset(key for key, at in refused.items() if at >= result.made_at),  # the morning knew the others
    )


def _latest_first(answers: Iterable[PairingAnswer]) -> dict[str, PairingAnswer]:
    return {answer.pairing.key: answer for answer in sorted(answers, key=lambda answer: answer.at, reverse=True)}


def _answers_in_force(context: Context, result: LatestResult) -> dict[str, Answer]:
    stored = row_answers(context).read()
    today = context.today
    return {
        entry.key: stored[entry.key]
        for entry in result.opportunity_entries
        if entry.key in stored and buying_answer_holds(stored[entry.key], facts=entry.facts, today=today)
    }
