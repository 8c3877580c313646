"""What the morning report says of watchlists. A misspelt name would otherwise silence one without a word."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from email.utils import parseaddr

from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import mail_record
from pricedawn.jobs.sites import load_rival_sites
from pricedawn.jobs.watch.due import latest_checks
from pricedawn.jobs.watch.watchlists import load_watchlists, watched
from pricedawn.language.problem import Problem
from pricedawn.model.comparison import Comparison
from pricedawn.model.mail import watchlist_email_name
from pricedawn.settings.watch import Watchlist
from pricedawn.text.names import name_key

_CHECK_IS_NEWS_FOR = timedelta(hours=36)
_CAUSES_FOR_THE_REPORT = ("watch.over_limit", "watch.stopped")  # the others pass, or have notices of their own


def watchlist_notices(context: Context, comparisons: Sequence[Comparison]) -> list[Problem]:
    """Name each watchlist that has a mistake or a refused reader, and what its last check had to leave out."""
    notices = []
    for watchlist in load_watchlists(context):
        causes = [*_mistakes(context, watchlist, comparisons), *_left_out_by_day(context, watchlist)]
        causes += _refused_readers(context, watchlist)
        notices += [Problem.of("watch.notice", name=watchlist.name, cause=cause) for cause in causes]
    return notices


def _mistakes(context: Context, watchlist: Watchlist, comparisons: Sequence[Comparison]) -> Iterator[Problem]:
    rivals = {name_key(site.name) for site in load_rival_sites(context)}
    for name in watchlist.site:
        if name_key(name) not in rivals:
            yield Problem.of("watch.unknown_site", site=name)
    if not watched(watchlist, comparisons):
        yield Problem.of("watch.picks_nothing")


def _refused_readers(context: Context, watchlist: Watchlist) -> Iterator[Problem]:
    """Go by today's email, or else by yesterday's: the main report is written before the watchlists' go out."""
    days = (context.today, context.today - timedelta(days=1))
    record = next(filter(None, (mail_record(context, watchlist_email_name(day, watchlist.key)) for day in days)), None)
    for _, reader in map(parseaddr, watchlist.to):
        if record and reader in record.refused:
            yield Problem.of("watch.reader_refused", reader=reader)


def _left_out_by_day(context: Context, watchlist: Watchlist) -> Iterator[Problem]:
    check = latest_checks(context).get(watchlist.key)
    if not check or context.clock.now() - check.began_at > _CHECK_IS_NEWS_FOR:
        return
    for note in check.notes:
        cause = note.values.get("cause")
        if isinstance(cause, Problem) and cause.code in _CAUSES_FOR_THE_REPORT:
            yield note
