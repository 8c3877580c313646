"""Ask a language model about the similar pairs that nothing speaks against."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from pricedawn.jobs.context import Context
from pricedawn.jobs.matching.gemini import Gemini
from pricedawn.jobs.review.matched_pairs import most_valuable_pairs
from pricedawn.language.problem import Problem, StoredProblem
from pricedawn.match.item import listing_item, product_item
from pricedawn.match.reranker import Question, Reranker, RerankerFailed, is_open, question_digest, with_opinions
from pricedawn.model.product import Product
from pricedawn.model.rerank import Opinion, RerankerDay
from pricedawn.model.review import DoubtfulPair
from pricedawn.settings.matching import RerankerSettings
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.matches import MATCHES, OPINIONS, RERANKER

_LONGEST_WAIT = 65  # seconds: enough for a quota by the minute
_ONE_REQUEST = timedelta(seconds=70)
_MOST_FAILURES = 3
log = logging.getLogger(__name__)


class _CapReached(Exception):
    """Tonight's `max_requests` have been sent."""


def rerank(
    context: Context, products: Sequence[Product], deadline: datetime | None = None, reranker: Reranker | None = None
) -> None:
    """Ask the reranker, if one is configured. It never raises: a failure shows in `matching_summary`."""
    settings = context.settings.matching.reranker
    if not settings:
        return
    problem: StoredProblem | None = None
    try:
        _Reranking(context, settings, reranker or _provider(context, settings), deadline).run(products)
    except _CapReached:
        pass
    except RerankerFailed as error:
        problem = error.problem
    except Exception as error:  # the report goes out whatever happens here
        problem = Problem.of("reranker.our_fault", error=type(error).__name__)
    if problem:
        log.warning("The reranker stopped: %s. Similar pairs stay as they are.", str(problem).rstrip("."))
        _change_day(context, lambda day: replace(day, problem=problem))


def _provider(context: Context, settings: RerankerSettings) -> Reranker:
    key = (context.secrets.get(settings.secret) or "").strip()
    if not key:
        raise RerankerFailed(Problem.of("reranker.no_secret", secret=settings.secret))
    return Gemini(settings.url, settings.model, key, context.settings.bot.user_agent)


@dataclass(frozen=True)
class _Reranking:
    context: Context
    settings: RerankerSettings
    reranker: Reranker
    deadline: datetime | None

    def run(self, products: Sequence[Product]) -> None:
        waiting = self._unasked(most_valuable_pairs(self.context, products, is_open))
        size = self.settings.batch_size
        given: list[Opinion] = []
        failures = 0
        try:
            while waiting and self._has_time(0):
                try:
                    given += self._ask(waiting[:size])
                except RerankerFailed as error:
                    failures += 1
                    wait = error.retry_after
                    if wait is None or wait > _LONGEST_WAIT or failures == _MOST_FAILURES or not self._has_time(wait):
                        raise
                    _change_day(self.context, partial(replace, problem=error.problem))
                    if wait:
                        self.context.clock.sleep(wait)
                        continue
                del waiting[:size]  # a batch that it can't answer must not hold up the rest
        finally:
            self._apply(given)

    def _unasked(self, pairs: Sequence[DoubtfulPair]) -> list[DoubtfulPair]:
        asked = {
            (opinion.site, opinion.offer_id, opinion.sku, opinion.question)
            for site in {pair.match.site for pair in pairs}
            for opinion in self.context.store.query(OPINIONS, site)
        }
        return [
            pair
            for pair in pairs
            if (pair.match.site, pair.match.offer_id, pair.match.sku, question_digest(*_question(pair))) not in asked
        ]

    def _ask(self, pairs: Sequence[DoubtfulPair]) -> list[Opinion]:
        _change_day(self.context, self._with_one_more_request)
        questions = [_question(pair) for pair in pairs]
        answers = self.reranker.judge(questions)
        opinions = []
        for place, same in answers.items():
            match = pairs[place].match
            asked = question_digest(*questions[place])
            opinions.append(Opinion(site=match.site, offer_id=match.offer_id, sku=match.sku, question=asked, same=same))
        self.context.store.put(OPINIONS, opinions)
        _change_day(self.context, partial(replace, problem=None))
        return opinions

    def _with_one_more_request(self, day: RerankerDay) -> RerankerDay:
        """Count a request before it is sent, so that neither a crash nor a second run gets past the cap."""
        if day.requests >= self.settings.max_requests:
            raise _CapReached
        return replace(day, requests=day.requests + 1)

    def _apply(self, opinions: Sequence[Opinion]) -> None:
        store = self.context.store
        for site in {opinion.site for opinion in opinions}:
            said = {(opinion.sku, opinion.offer_id): opinion.same for opinion in opinions if opinion.site == site}
            stored = list(store.query(MATCHES, site))
            store.put(
                MATCHES, [new for new, old in zip(with_opinions(stored, said), stored, strict=True) if new != old]
            )

    def _has_time(self, wait: float) -> bool:
        return not self.deadline or self.context.clock.now() + timedelta(seconds=wait) + _ONE_REQUEST < self.deadline


def _question(pair: DoubtfulPair) -> Question:
    return product_item(pair.product), listing_item(pair.offer.external_id, pair.offer)


def _change_day(context: Context, change: Callable[[RerankerDay], RerankerDay]) -> None:
    fresh = RerankerDay(day=context.today)
    context.store.update(
        RERANKER, CONTROL, "reranker", lambda old: change(old if old and old.day == fresh.day else fresh)
    )
