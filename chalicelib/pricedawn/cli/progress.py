"""Progress for each site while a crawl runs: bars on a terminal, and plain lines in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from pricedawn.cli.output import notices, plain
from pricedawn.cli.sites_view import pages_handled, state_text
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.model.status import SiteState, SiteStatus

_LINE_EVERY = timedelta(minutes=1)


@contextmanager
def crawl_progress(context: Context) -> Iterator[Callable[[], None]]:
    """Gives the function to call whenever there may be news."""
    if not notices.is_terminal:
        yield _lines(context)
        return
    name, doing = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[doing]}", markup=False)
    with Progress(name, BarColumn(), MofNCompleteColumn(), doing, console=notices, transient=True) as bars:
        tasks = {site: bars.add_task(plain(site), total=None, doing="") for site in context.settings.sites}

        def refresh() -> None:
            for status in site_statuses(context):
                total = status.due or (None if status.state in (SiteState.WAITING, SiteState.UNFINISHED) else 0)
                bars.update(tasks[status.name], total=total, completed=pages_handled(status), doing=_doing(status))

        yield refresh


def _lines(context: Context) -> Callable[[], None]:
    last: dict[str, tuple[str, datetime]] = {}

    def refresh() -> None:
        now = context.clock.now()
        for status in site_statuses(context):
            doing, (before, at) = _doing(status), last.get(status.name, ("waiting", now))
            if doing != before or (status.state is SiteState.UNFINISHED and now - at >= _LINE_EVERY):
                pages = f", {pages_handled(status)} of {status.due} pages" if status.due else ""
                notices.print(plain(f"{status.name}: {doing}{pages}"), soft_wrap=True)
                last[status.name] = doing, now

    return refresh


def _doing(status: SiteStatus) -> str:
    if status.state is SiteState.UNFINISHED:
        return "reading pages" if status.due else "finding pages"
    return "resting, since it asked us to slow down" if status.paused_until else state_text(status).plain
