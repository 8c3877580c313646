"""Write each watchlist's own report, and mail it to its readers."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from pricedawn.compare.changes import Snapshot
from pricedawn.jobs.access.links import report_links
from pricedawn.jobs.context import Context
from pricedawn.jobs.mail_refusals import ReadersRefused
from pricedawn.jobs.morning.mailing import send_once, was_sent, watchlist_wording
from pricedawn.jobs.morning.report_files import write_watchlist_report
from pricedawn.jobs.morning.snapshots import terms_of_comparison
from pricedawn.jobs.watch.own_morning import own_morning
from pricedawn.jobs.watch.view import view_for
from pricedawn.jobs.watch.watchlists import load_watchlists
from pricedawn.language.errors import UserError
from pricedawn.model.comparison import Comparison
from pricedawn.model.mail import Delivery, watchlist_email_name
from pricedawn.model.morning import Morning
from pricedawn.settings.watch import Watchlist

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class OwnReport:
    watchlist: Watchlist
    delivery: Delivery | None = None  # None if it reached nobody, or if the watchlist picks no product
    failure: str = ""


def report_to_watchlists(
    context: Context, whole: Morning, comparisons: Sequence[Comparison], *, previous: Snapshot | None, resend: bool
) -> list[OwnReport]:
    """Report to every watchlist that has readers. A failure is returned, and stops no other.

    Those that are not mailed yet go first, so a morning that runs out of time gets further when it is tried again.
    """
    watchlists = [watchlist for watchlist in load_watchlists(context) if watchlist.to]
    watchlists.sort(key=lambda watchlist: was_sent(context, watchlist_email_name(whole.day, watchlist.key)))
    reports = []
    for watchlist in watchlists:
        try:
            delivery = _report(context, watchlist, whole, comparisons, previous=previous, resend=resend)
        except Exception as error:
            log.debug("A watchlist's report failed.", exc_info=True)
            cause = str(error) if isinstance(error, UserError) else repr(error)
            failure = f'The report of the watchlist "{watchlist.name}" was not mailed. {cause}'
            log.warning("%s", failure)
            reports.append(OwnReport(watchlist=watchlist, failure=failure))
        else:
            reports.append(OwnReport(watchlist=watchlist, delivery=delivery))
    return reports


def _report(
    context: Context,
    watchlist: Watchlist,
    whole: Morning,
    comparisons: Sequence[Comparison],
    *,
    previous: Snapshot | None,
    resend: bool,
) -> Delivery | None:
    seen = view_for(watchlist, comparisons, whole.day)
    if not seen:
        return None  # the main report says so
    words = watchlist_wording(context.settings, watchlist)
    terms = terms_of_comparison(context.settings)
    morning = own_morning(watchlist, seen, whole=whole, previous=previous, terms=terms, words=words)
    message = write_watchlist_report(context, watchlist, morning, report_links(context, watchlist))
    try:
        return send_once(context, watchlist_email_name(whole.day, watchlist.key), message, resend=resend)
    except ReadersRefused as refusal:
        if refusal.deferred:
            raise
        # Another run would not mend a mistyped address. The next main report names it.
        log.warning('The report of the watchlist "%s" was not mailed. %s', watchlist.name, refusal)
        return None
