"""Keep a night's plan in the store, in chunks, so that any worker can go on from the cursor."""

import math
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
    """Store the pages as tonight's plan, from `first_place` on. That must be the start of a chunk."""
    expires = visit.context.clock.now() + _PLAN_LIFE
    chunks = []
    for start in range(0, len(pages), _CHUNK_PAGES):
        chunk_pages = tuple(pages[start : start + _CHUNK_PAGES])
        chunks.append(PlanChunk(visit.site.key, visit.night.day, first_place + start, chunk_pages, expires))
    visit.context.store.put(PLANS, chunks)


def planned_pages(visit: Visit) -> Iterator[PlannedPage]:
    """Yield the rest of tonight's plan."""
    partition = plan_of(visit.site.key, visit.night.day)
    cursor = visit.night.cursor
    first_chunk_start = cursor - cursor % _CHUNK_PAGES
    for start in range(first_chunk_start, visit.night.planned, _CHUNK_PAGES):
        chunk = visit.context.store.get(PLANS, partition, plan_place(start))
        if chunk:
            already_done = max(cursor - start, 0)
            yield from chunk.pages[already_done:]


def defer_shape(visit: Visit, shape: str) -> None:
    """Send the never-read pages whose addresses have this shape to the back of the plan.

    The new order is stored after the old one, so that a crash before the next save leaves the old one whole.
    """
    rest = list(planned_pages(visit))
    reordered = sorted(rest, key=lambda page: page.new and shape_of(page.url) == shape)
    visit.night = replace(visit.night, deferred_shapes=(*visit.night.deferred_shapes, shape))
    if reordered == rest:
        return
    next_chunk_start = math.ceil(visit.night.planned / _CHUNK_PAGES) * _CHUNK_PAGES
    visit.check_lease()
    store_plan(visit, reordered, next_chunk_start)
    visit.night = replace(visit.night, cursor=next_chunk_start, planned=next_chunk_start + len(reordered))
