"""Keep an editor's list for a while if it was slow to make."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, TypeVar

from pricedawn.jobs.context import Context
from pricedawn.jobs.kept_files import KeptFile
from pricedawn.model.access import Pair
from pricedawn.model.review import PairQuestion, QuestionList
from pricedawn.store import file_names

T = TypeVar("T")

SLOW = timedelta(seconds=1)  # a list that takes longer than this to make is kept for `KEPT_FOR`
KEPT_FOR = timedelta(hours=1)


def kept_if_slow(context: Context, name: str, *, kind: type[T], find: Callable[[], list[T]]) -> list[T]:
    """Return what `find` finds, or its recent result if it was slow.

    Making a list reads every match, which a large catalogue can't afford after each answer.
    """
    file = _kept_file(context, name, kind)
    started = context.clock.now()
    kept = file.read()
    if kept:
        made_at, items = kept
        if made_at <= started < made_at + KEPT_FOR:
            return items
    items = find()
    if context.clock.now() - started > SLOW:
        file.write((started, items))
    elif kept:
        file.delete()
    return items


def forget_list_that_lacks(context: Context, name: QuestionList, pair: Pair) -> None:
    """Drop a kept list that was made while this pair had an answer, so that the pair returns at once."""
    file = _kept_file(context, name, PairQuestion)
    kept = file.read()
    if not kept:
        return
    _, questions = kept
    if all(question.pair != pair for question in questions):
        file.delete()


def _kept_file(context: Context, name: str, kind: type[T]) -> KeptFile[tuple[datetime, list[T]]]:
    shape: Any = tuple[datetime, list[kind]]  # type: ignore[valid-type]
    return KeptFile(context.files, file_names.worklist(name), shape)
