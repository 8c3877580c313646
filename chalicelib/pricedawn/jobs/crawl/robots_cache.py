"""robots.txt files in the store, so that a night asks for each once however many shards it takes."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from pricedawn.jobs.context import Context
from pricedawn.model.clock import is_in_the_future
from pricedawn.model.host import RobotsFile
from pricedawn.store.table import ItemTooLarge
from pricedawn.store.tables.pages import ROBOTS

# RFC 9309 allows 24 hours, and a shard keeps its copy until it ends.
_MAX_AGE = timedelta(hours=23, minutes=30)


@dataclass(frozen=True)
class StoredRobots:
    """The `RobotsCache` of `fetch.client`."""

    context: Context

    def fresh(self, origin: str) -> str | None:
        """Give the origin's robots.txt, if it was fetched tonight and is not too old to obey."""
        file = self.context.store.get(ROBOTS, origin, "robots.txt")
        if not file:
            return None
        night_began = self.context.settings.calendar.start_of(self.context.today)
        if file.fetched_at < night_began or self.context.clock.now() - file.fetched_at > _MAX_AGE:
            return None
        if is_in_the_future(file.fetched_at, self.context.clock.now()):
            return None
        return file.text

    def keep(self, origin: str, text: str) -> None:
        with suppress(ItemTooLarge):  # such a file is asked for by each shard
            self.context.store.put(ROBOTS, [RobotsFile(origin, self.context.clock.now(), text)])
