"""Run the matcher's steps in order: compare candidate pairs, score them, learn from the labelled ones, and link."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pricedawn.match.collecting import seldom_collecting
from pricedawn.match.embedding import Embedder
from pricedawn.match.item import Item
from pricedawn.match.labels import Decisions, Labels
from pricedawn.match.learning import learn, sum_up
from pricedawn.match.links import link
from pricedawn.match.market import MarketItems, MarketMatches
from pricedawn.match.memory import MarketMemory, Memory
from pricedawn.match.pairing import Pairing
from pricedawn.match.scoring import Formula, score, shipped_formula
from pricedawn.model.match import Lessons, Match


@dataclass(frozen=True, kw_only=True)
class MatcherResult:
    lessons: Lessons  # what these two lists have taught so far
    matches: list[Match] | None = None  # None if time ran out; the pairing's memory holds the work done
    used_all_aliases: bool = False  # False if the last round taught new ones, which another run would use


@seldom_collecting()
def match_items(
    ours: Sequence[Item],
    theirs: Sequence[Item],
    *,
    embedder: Embedder | None = None,
    site: str = "",
    formula: Formula | None = None,
) -> list[Match]:
    """Match two lists. Each match has our item's key as `sku`, and theirs as `offer_id`.

    Keys must be unique in each list. It learns from the pairs that have barcodes, and remembers nothing.
    """
    return run_matcher(Pairing(ours, theirs, embedder), site=site, formula=formula).matches or []


@seldom_collecting()
def run_matcher(
    pairing: Pairing,
    *,
    site: str = "",
    decisions: Decisions | None = None,
    lessons: Lessons | None = None,
    lessons_of_other_sites: Sequence[Lessons] = (),
    threshold: float | None = None,
    formula: Formula | None = None,
    rounds: int = 2,
    out_of_time: Callable[[], bool] = lambda: False,
) -> MatcherResult:
    """Match the two lists of a pairing. A further round runs only if the one before it taught new aliases.

    `lessons` are those of earlier runs on the same lists. With no `threshold`, it is learnt.
    """
    decisions = decisions or {}
    lessons = lessons or Lessons()
    formula = formula or shipped_formula()
    knowledge = sum_up([*lessons_of_other_sites, lessons], threshold)
    for _ in range(rounds):
        aliases = knowledge.aliases
        if not pairing.work(aliases, decisions, out_of_time):
            return MatcherResult(lessons=lessons)
        labels = Labels.of(pairing.pairs, pairing.ours.items, pairing.theirs.items, decisions)
        scores = score(pairing, formula)
        lessons = learn(pairing, scores, labels, lessons)
        knowledge = sum_up([*lessons_of_other_sites, lessons], threshold)
        if knowledge.aliases == aliases:
            break
    if labels.refused.any():  # a refused pair must not outbid the others
        scores = score(pairing, formula, labels.refused)
    matches = link(pairing, scores, labels, knowledge.threshold, site)
    return MatcherResult(lessons=lessons, matches=matches, used_all_aliases=knowledge.aliases == aliases)


def match_market(
    market: MarketItems, memory: MarketMemory | None = None, out_of_time: Callable[[], bool] = lambda: False
) -> MarketMatches | None:
    """Match every shop's items with ours. None if time ran out: `memory`, changed in place, holds the work done."""
    memory = memory or MarketMemory()
    matches = {}
    for shop in market.shops:
        known = Memory.from_bytes(memory.shops[shop.site], None) if shop.site in memory.shops else None
        pairing = Pairing(market.ours, shop.items, None, known, shop.describe)
        result = run_matcher(
            pairing, site=shop.site, decisions=shop.decisions, threshold=market.threshold, out_of_time=out_of_time
        )
        if pairing.changed:
            memory.shops[shop.site] = pairing.memory.to_bytes(None)
            memory.changed = True
        if result.matches is None:
            return None
        matches[shop.site] = result.matches
    return MarketMatches(matches=matches)
