"""Send a test alert, to show whether a watchlist's channels work."""

from decimal import Decimal

from pricedawn.jobs.context import Context
from pricedawn.jobs.morning.mailing import watchlist_wording
from pricedawn.jobs.watch.alert_delivery import email_file, send_alert
from pricedawn.jobs.watch.alert_queue import new_alert_id
from pricedawn.jobs.watch.outbox import change_outbox, failure_of, outbox_of, without_failures
from pricedawn.language.errors import UserError
from pricedawn.model.alert import Alert, AlertLine, Channel, MoveKind
from pricedawn.model.comparison import Verdict
from pricedawn.settings.watch import Watchlist


def send_test_alert(context: Context, watchlist: Watchlist, channel: Channel) -> str | None:
    """Send it at once, in quiet hours too. If it gets through, a channel that had failed or stopped is tried again.

    Give the file that an email was written to, if no mail server is set. Raises UserError if it fails.
    """
    words = watchlist_wording(context.settings, watchlist)
    now = context.clock.now()
    line = AlertLine(
        kind=MoveKind.CUT,
        sku="TEST-1",
        title=words("alert.sample_product"),
        site_name=words("alert.sample_rival"),
        before=Decimal(1000),
        after=Decimal(900),
        seen_at=now,
        url="https://rival.example/product",
        our_price=Decimal(950),
        verdict=Verdict.LOSE,
    )
    shop = context.settings.shop.name
    alert = Alert(id=new_alert_id(), shop=shop, watchlist=watchlist.name, made_at=now, lines=(line,), is_test=True)
    failure = send_alert(context, watchlist, alert, channel=channel, words=words, to=watchlist.to)
    if failure:
        raise UserError(failure_of(watchlist, channel, failure.problem))
    outbox = outbox_of(context.store, watchlist, channel)
    if outbox.problem:
        change_outbox(context.store, outbox, without_failures)
    if channel is Channel.EMAIL and not context.send_mail:
        return email_file(context, watchlist, alert)
    return None
