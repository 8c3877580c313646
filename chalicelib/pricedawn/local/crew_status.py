"""What `status` says of this machine's workers."""

from pricedawn.jobs.context import Context
from pricedawn.local.files import Folder
from pricedawn.local.liveness import runs_of
from pricedawn.local.pressure import SHORTAGE_WARNINGS
from pricedawn.store.table import CONTROL
from pricedawn.store.tables.machine import CREW


def crew_lines(context: Context) -> list[str]:
    """Describe the latest crawl in this folder. There is nothing to say of a stack on AWS."""
    record = context.store.get(CREW, CONTROL, "crew")
    if not record or not isinstance(context.files, Folder):
        return []
    started = f"{record.started_at.astimezone(context.settings.calendar.zone):%Y-%m-%d %H:%M %Z}"
    if runs_of(context).is_alive(record.run):
        lines = [f"Crawling since {started}, with up to {record.workers} workers and {record.host_limit} hosts."]
    else:
        lines = [f"No crawl is running. The last one began {started}."]
    lines += [SHORTAGE_WARNINGS[shortage] for shortage in record.shed_for]
    if record.restarts:
        lines.append(f"Workers that died and were replaced: {record.restarts}.")
    return lines
