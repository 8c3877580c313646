"""What `status` says of this machine's workers."""

from zoneinfo import ZoneInfo

from pricedawn.jobs.context import Context
from pricedawn.local.files import Folder
from pricedawn.local.liveness import runs_of
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.machine import CREW


def crew_lines(context: Context) -> list[str]:
    record = context.store.get(CREW, CONTROL, "crew")
    if not record or not isinstance(context.files, Folder):
        return []
    started = f"{record.started_at.astimezone(ZoneInfo(context.settings.shop.timezone)):%Y-%m-%d %H:%M %Z}"
    if runs_of(context).is_alive(record.run):
        lines = [f"Crawling since {started}, with up to {record.workers} workers and {record.host_limit} hosts."]
    else:
        lines = [f"No crawl is running. The last one began {started}."]
    lines += [shortage.story for shortage in record.shed_for]
    return [*lines, f"Workers that died and were replaced: {record.restarts}."] if record.restarts else lines
