"""Progress for each site while a crawl runs: bars on a terminal, and plain lines in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn

from pricedawn.cli.output import notices, plain
from pricedawn.cli.sites_view import pages_due, pages_handled, state_text
from pricedawn.jobs.admin.status import site_statuses
from pricedawn.jobs.context import Context
from pricedawn.model.status import SiteState, SiteStatus

_LINE_EVERY = timedelta(minutes=1)


@contextmanager
def crawl_progress(context: Context) -> Iterator[Callable[[], None]]:
    """Give the function to call whenever there may be news."""
    if not notices.is_terminal:
        yield _ProgressLines(context).refresh
        return
    name_column = TextColumn("{task.description}", markup=False)
    doing_column = TextColumn("{task.fields[doing]}", markup=False)
    columns = (name_column, BarColumn(), MofNCompleteColumn(), doing_column)
    with Progress(*columns, console=notices, transient=True) as progress:
        bars: dict[str, TaskID] = {}

        def refresh() -> None:
            for status in site_statuses(context):
                if status.name not in bars:
                    bars[status.name] = progress.add_task(plain(status.name), total=None, doing="")
                bar = bars[status.name]
                progress.update(bar, total=_bar_length(status), completed=pages_handled(status), doing=_doing(status))

        yield refresh


class _ProgressLines:
    """Prints a line when what a site is doing changes, and one a minute while it is being read."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._last_doing: dict[str, str] = {}  # by site name, like `_printed_at`
        self._printed_at: dict[str, datetime] = {}

    def refresh(self) -> None:
        now = self._context.clock.now()
        for status in site_statuses(self._context):
            has_changed = _doing(status) != self._last_doing.get(status.name, "waiting")
            silent_for = now - self._printed_at.get(status.name, now)
            if has_changed or (status.state is SiteState.UNFINISHED and silent_for >= _LINE_EVERY):
                self._print(status, now)

    def _print(self, status: SiteStatus, now: datetime) -> None:
        line = f"{status.name}: {_doing(status)}"
        if status.due:
            line += f", {pages_handled(status)} of {pages_due(status)} pages"
        notices.print(plain(line), soft_wrap=True)
        self._last_doing[status.name] = _doing(status)
        self._printed_at[status.name] = now


def _bar_length(status: SiteStatus) -> int | None:
    """Give the number of pages that are due, or None while that is not known yet."""
    if not status.due and status.state in (SiteState.WAITING, SiteState.UNFINISHED):
        return None
    return status.due


def _doing(status: SiteStatus) -> str:
    if status.state is SiteState.UNFINISHED:
        return "reading pages" if status.due else "finding pages"
    if status.paused_until:
        return "resting, since it asked us to slow down"
    return state_text(status).plain
