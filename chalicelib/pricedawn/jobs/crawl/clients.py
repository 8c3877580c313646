"""Put together a site's client, the same for a night and for a probe."""

from collections.abc import Callable

from pricedawn.fetch.client import Client
from pricedawn.fetch.manners import PoliteRequester, Tally
from pricedawn.fetch.transport import Transport
from pricedawn.jobs.context import Context
from pricedawn.jobs.crawl.bot_keys import load_signer
from pricedawn.jobs.crawl.host_turn import HostTurn
from pricedawn.jobs.crawl.leases import Leases
from pricedawn.jobs.crawl.robots_cache import StoredRobots
from pricedawn.jobs.crawl.worker import Worker


def make_client(
    context: Context,
    worker: Worker,
    *,
    home: str,
    leases: Leases,
    transport: Transport,
    checkpoint: Callable[[], None],
    tally: Tally,
) -> Client:
    """Make the client for the site whose host is `home`. It calls `checkpoint` before each request."""
    bot = context.settings.bot
    signer = load_signer(context)
    hosts = HostTurn(home=home, leases=leases, clock=context.clock, deadline=worker.deadline, checkpoint=checkpoint)
    requester = PoliteRequester(
        home=home,
        user_agent=bot.user_agent,
        transport=transport,
        hosts=hosts,
        clock=context.clock,
        tally=tally,
        sign=signer.request_headers if signer else None,
    )
    return Client(requester, bot.name, StoredRobots(context))
