"""Join many ranked lists of keywords into one, by reciprocal rank."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from pricedawn.demand.vocabulary import words_of
from pricedawn.language.problem import StoredProblem
from pricedawn.model.demand import Demand, Keyword, SourceState, TrendList, TrendSource

_RANK_OFFSET = 60  # the method's usual constant: it keeps one first place from outweighing several good ones
_MAX_KEYWORD_LENGTH = 100


def demand_of(sources: Iterable[TrendSource], today: date, max_age: timedelta) -> Demand:
    """Rank the keywords of the sources that are recent enough, and say how each source stands."""
    states = []
    lists: list[TrendList] = []
    for source in sources:
        is_recent = source.day is not None and today - source.day <= max_age
        if is_recent:
            lists += source.lists
        states.append(_state_of(source, is_recent))
    return Demand(day=today, keywords=fuse(lists), sources=tuple(states))


def _state_of(source: TrendSource, is_recent: bool) -> SourceState:
    if source.failure:
        return SourceState(name=source.name, state="failed", day=source.day, used=is_recent, detail=source.failure)
    if is_recent:
        return SourceState(name=source.name, state="ok", day=source.day, used=True)
    return SourceState(name=source.name, state="stale", day=source.day)


def fuse(lists: Iterable[TrendList]) -> tuple[Keyword, ...]:
    """Score each keyword by its places in the lists. The same words in another order or spelling are one keyword."""
    distinct_lists: dict[tuple[str, ...], TrendList] = {}
    for trends in lists:
        distinct_lists.setdefault(trends.keywords, trends)  # a file that was downloaded twice counts once

    texts: dict[frozenset[str], str] = {}
    ranks: dict[frozenset[str], list[tuple[StoredProblem, int]]] = defaultdict(list)
    for trends in distinct_lists.values():
        seen_in_list = set()
        for place, text in enumerate(trends.keywords, start=1):
            words = frozenset(words_of(text))
            if words and words not in seen_in_list:
                seen_in_list.add(words)
                texts.setdefault(words, " ".join(text.split())[:_MAX_KEYWORD_LENGTH])
                ranks[words].append((trends.name, place))

    keywords = []
    for words, places in ranks.items():
        score = sum(1 / (_RANK_OFFSET + place) for _, place in places)
        keywords.append(Keyword(text=texts[words], score=round(score, 6), ranks=tuple(places)))
    return tuple(sorted(keywords, key=lambda keyword: (-keyword.score, keyword.text)))
