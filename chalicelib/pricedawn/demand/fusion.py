"""Many ranked lists to one, by reciprocal rank."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from pricedawn.demand.vocabulary import words_of
from pricedawn.model.demand import Demand, Keyword, SourceState, TrendList, TrendSource

K = 60
_MAX_KEYWORD_LENGTH = 100


def fuse(lists: Iterable[TrendList]) -> tuple[Keyword, ...]:
    """Each list gives a keyword 1 / (K + its place). The same words in another order or spelling are one keyword."""
    texts: dict[frozenset[str], str] = {}
    ranks: dict[frozenset[str], list[tuple[str, int]]] = defaultdict(list)
    distinct: dict[tuple[str, ...], TrendList] = {}
    for trends in lists:
        distinct.setdefault(trends.keywords, trends)  # a file downloaded twice has one vote
    for trends in distinct.values():
        seen = set()
        for place, text in enumerate(trends.keywords, start=1):
            if (words := frozenset(words_of(text))) and words not in seen:
                seen.add(words)
                texts.setdefault(words, " ".join(text.split())[:_MAX_KEYWORD_LENGTH])
                ranks[words].append((trends.name, place))
    keywords = (
        Keyword(texts[words], round(sum(1 / (K + place) for _, place in found), 6), tuple(found))
        for words, found in ranks.items()
    )
    return tuple(sorted(keywords, key=lambda keyword: (-keyword.score, keyword.text)))


def demand_of(sources: Iterable[TrendSource], today: date, max_age: timedelta) -> Demand:
    """Stale sources are named and left out."""
    states, lists = [], list[TrendList]()
    for source in sources:
        used = source.day is not None and today - source.day <= max_age
        lists += source.lists if used else ()
        states.append(
            SourceState(
                name=source.name,
                state="failed" if source.failure else "ok" if used else "stale",
                day=source.day,
                used=used,
                detail=source.failure,
            )
        )
    return Demand(day=today, keywords=fuse(lists), sources=tuple(states))
