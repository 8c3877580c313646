"""The few products that the morning email shows. It counts the rest, and leads to them on the report's page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pricedawn.model.comparison import Comparison
from pricedawn.model.morning import Change, ChangeKind, Morning
from pricedawn.report.wording import Wording

Item = TypeVar("Item")

_CHANGES_SHOWN = 2
_SUGGESTIONS_SHOWN = 3
_LOSSES_SHOWN = 5  # where there is no advice
_CHANGE_TONES = {ChangeKind.NEW_LOSS: "lose", ChangeKind.NEW_WIN: "win"}


@dataclass(frozen=True, kw_only=True)
class ShortList(Generic[Item]):
    title: str
    topic: str  # the value of the page's filter that gives the whole list
    tone: str
    count: int
    shown: Sequence[Item]


def change_lists(morning: Morning, words: Wording) -> list[ShortList[Change]]:
    """Give each kind of change that happened, with the first few changes."""
    shown = _first_items(morning.changes, _CHANGES_SHOWN)
    return [
        ShortList(
            title=words(f"change.{kind}"),
            topic=kind,
            tone=_CHANGE_TONES.get(kind, "ink"),
            count=len(changes),
            shown=changes[: shown[kind]],
        )
        for kind, changes in morning.changes.items()
        if changes
    ]


def todo_lists(morning: Morning, words: Wording) -> list[ShortList[Comparison]]:
    """Give each list of the day's work. Losses about which nothing can be done get only the room that is left."""
    if not morning.shows_advice:
        losses = morning.todo
        shown_losses = losses[:_LOSSES_SHOWN]
        return [
            ShortList(title=words("tally.lose"), topic="losses", tone="lose", count=len(losses), shown=shown_losses)
        ]
    actions = morning.actions
    work = {"defend": actions.to_defend, "under_floor": actions.under_floor, "room": actions.with_room}
    no_remedy = {"stuck": actions.stuck, "left_alone": actions.left_alone}
    shown = _first_items(work, _SUGGESTIONS_SHOWN)
    shown |= _first_items(no_remedy, _SUGGESTIONS_SHOWN - sum(shown.values()))
    titles = {"defend": "section.losses", "room": "section.raises"}
    tones = {"defend": "lose", "under_floor": "lose", "room": "win"}
    return [
        ShortList(
            title=words(titles.get(topic, f"page.{topic}")),
            topic=topic,
            tone=tones.get(topic, "unknown"),
            count=len(items),
            shown=items[: shown[topic]],
        )
        for topic, items in (work | no_remedy).items()
        if items
    ]


def _first_items(lists: Mapping[Any, Sequence[object]], room: int) -> dict[str, int]:
    """Say how many items of each list fit the room, when the lists take turns."""
    shown = dict.fromkeys(lists, 0)
    for turn in range(room):
        for name, items in lists.items():
            if turn < len(items) and sum(shown.values()) < room:
                shown[name] += 1
    return shown
