"""Keep the one draft that the buyers share: which offers they have ticked, and how many units of each."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from pricedawn.compare.draft_orders import draft_orders, suggested_options
from pricedawn.jobs.buying.answering import mark_ordered
from pricedawn.jobs.buying.buying_list import BuyingList
from pricedawn.jobs.context import Context
from pricedawn.model.draft_order import Draft, DraftOrder, DraftOrders, TickedOffer
from pricedawn.model.opportunity import Opportunities
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.supply import DRAFT, DRAFTS

MOST_LINES = 500  # the draft is one item in the store, and one form
_LONGEST_TITLE = 80

Ticks = dict[str, TickedOffer]


def load_draft(context: Context) -> Ticks:
    """Give what is ticked, by the option's key."""
    draft = context.store.get(DRAFTS, CONTROL, DRAFT)
    return draft.ticks if draft else {}


def add_to_draft(context: Context, ticks: Mapping[str, TickedOffer]) -> bool:
    """Add these offers. One that is there already keeps its quantity. Tell whether there was room for all."""

    def with_ticks(stored: Ticks) -> Ticks:
        new = [(key, tick) for key, tick in ticks.items() if key not in stored]
        room = max(MOST_LINES - len(stored), 0)
        return stored | {key: replace(tick, title=tick.title[:_LONGEST_TITLE]) for key, tick in new[:room]}

    return ticks.keys() <= _change(context, with_ticks).keys()


def set_quantities(context: Context, units: Mapping[str, int]) -> None:
    """Set the units of these lines, and remove those at 0. A line that someone else has removed stays out."""

    def with_units(stored: Ticks) -> Ticks:
        changed = {key: replace(tick, units=units.get(key, tick.units)) for key, tick in stored.items()}
        return {key: tick for key, tick in changed.items() if tick.units != 0}

    _change(context, with_units)


def remove_from_draft(context: Context, keys: Iterable[str]) -> None:
    set_quantities(context, dict.fromkeys(keys, 0))


def close_order(context: Context, buying_list: BuyingList, order: DraftOrder, *, by: str | None) -> None:
    """Mark an order's opportunities as ordered, and take it out of the draft."""
    options = {line.option.key for line in order.lines}
    rows = {tick.row for key, tick in load_draft(context).items() if key in options and tick.row}
    rows |= _savings_with(buying_list, options)
    mark_ordered(context, buying_list.rows_with_keys(rows), by=by)
    remove_from_draft(context, options)


def current_orders(context: Context, found: Opportunities) -> DraftOrders:
    """Give the buyers' draft at these prices. While it is empty, give what the best opportunities would come to."""
    units = {key: tick.units for key, tick in load_draft(context).items()}
    if units:
        return DraftOrders(draft_orders(found.products, units), is_suggestion=False)
    suggested = dict.fromkeys(suggested_options(found.rows))
    return DraftOrders(draft_orders(found.products, suggested), is_suggestion=True)


def _savings_with(buying_list: BuyingList, options: Collection[str]) -> set[str]:
    """Give the keys of the savings that these offers make, for lines that were ticked on another view."""
    entries = buying_list.result.opportunity_entries
    return {entry.key for entry in entries if entry.section == "save" and entry.pairing in options}


def _change(context: Context, change: Callable[[Ticks], Ticks]) -> Ticks:
    changed = context.store.update(DRAFTS, CONTROL, DRAFT, lambda draft: Draft(change(draft.ticks if draft else {})))
    return changed.ticks
