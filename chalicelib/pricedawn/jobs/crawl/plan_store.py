"""Keep a night's plan in the store, in chunks, so that any worker can go on from the cursor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta

from pricedawn.discover.shapes import shape_of
from pricedawn.jobs.crawl.visit import Visit
from pricedawn.model.page import PlanChunk, PlannedPage
from pricedawn.store.tables.pages import PLANS, plan_of, plan_place

_CHUNK_PAGES = 150  # that many of the longest addresses still fit in an item
_PLAN_LIFE = timedelta(days=3)


def store_plan(visit: Visit, pages: Sequence[PlannedPage], first_place: int = 0) -> None:
    day, expires = visit.night.day, visit.context.clock.now() + _PLAN_LIFE
    chunks = (
        PlanChunk(visit.site.key, day, first_place + start, tuple(pages[start : start + _CHUNK_PAGES]), expires)
        for start in range(0, len(pages), _CHUNK_PAGES)
    )
    visit.context.store.put(PLANS, chunks)


def planned_pages(visit: Visit) -> Iterator[PlannedPage]:
    """The rest of tonight's plan."""
    partition, cursor = plan_of(visit.site.key, visit.night.day), visit.night.cursor
    for start in range(cursor - cursor % _CHUNK_PAGES, visit.night.planned, _CHUNK_PAGES):
        if chunk := visit.context.store.get(PLANS, partition, plan_place(start)):
            yield from chunk.pages[max(cursor - start, 0) :]


def defer_shape(visit: Visit, shape: str) -> None:
    """Send the never-read pages of a shape to the back. The new order is stored after the old, which a crash keeps."""
    night, rest = visit.night, list(planned_pages(visit))
    ordered = sorted(rest, key=lambda page: page.new and shape_of(page.url) == shape)
    visit.night = replace(night, deferred_shapes=(*night.deferred_shapes, shape))
    if ordered != rest:
        start = night.planned + -night.planned % _CHUNK_PAGES
        visit.check_lease()
        store_plan(visit, ordered, start)
        visit.night = replace(visit.night, cursor=start, planned=start + len(ordered))
