import json
from dataclasses import replace

import pytest

from pricedawn.jobs.morning.report import make_report
from pricedawn.jobs.watch.alert_delivery import deliver_alerts
from pricedawn.jobs.watch.alerts import raise_alerts
from pricedawn.jobs.watch.watchlists import load_watchlists
from tests.support.market import RIVALS, Market, make_product
from tests.support.server import Reply

SECRET_PATH = "/services/T000/very-secret-token"
KEY = "whsec_" + "c2lnbmluZy1rZXktb2YtdGhpcnR5LXR3by1ieXRlcyE="
MAILED = 'to = ["dairy@aurora.example"]'
SLACK = 'webhook = "TOP_HOOK"'
SIGNED = 'webhook = "TOP_HOOK"\nwebhook_key = "TOP_KEY"'


class WatchedMarket(Market):
    """We sell A and B, which are watched, and Z, which is not. Mail and posts are caught."""

    def __init__(self, workspace, server):
        top = [make_product(sku, cost="6543", tags=("top",)) for sku in "AB"]
        super().__init__(None, *top, make_product("Z"))
        self._workspace = workspace
        self.server = server
        self.mail = []
        self.secrets = {"TOP_HOOK": server.url + SECRET_PATH, "TOP_KEY": KEY}
        self.answer(200)

    def configure(self, keys=MAILED, *, sites=RIVALS, more="", **settings):
        watchlist = f'[watch.top]\ntag = "top"\nevery_hours = 3\n{keys}\n{more}'
        context = self._workspace(sites, more=watchlist, **settings)
        self.context = replace(context, send_mail=self.mail.append, secrets=self.secrets)

    def start(self, *keys, **settings):
        """Lila asks 10,000 for each product, and the watchlist knows it."""
        self.configure("\n".join(keys) or MAILED, **settings)
        for sku in self.products:
            self.see("lila", "10000", sku)
        self.check()
        return self

    def answer(self, status, **headers):
        self.server.replies[SECRET_PATH] = Reply(f"no {SECRET_PATH}", status, headers)

    def report(self):
        """The morning's emails are dropped, so that `mail` holds only alerts."""
        return make_report(replace(self.context, send_mail=lambda _: None), self.catalog)

    def check(self):
        return raise_alerts(self.context, self.catalog, load_watchlists(self.context))

    def move(self, price, sku="A", *, hours=3, site="lila", **fields):
        """Some hours later, a check finds this price."""
        self.context.clock.advance(hours=hours)
        self.see(site, price, sku, **fields)
        return self.check()

    def deliver(self, **later):
        self.context.clock.advance(**later)
        return deliver_alerts(self.context)

    def texts(self):
        return [message.get_body(["plain"]).get_content() for message in self.mail]

    def posts(self):
        return [json.loads(visit.body) for visit in self.server.visits]

    def changes(self):
        """The kind and the prices of every line that the signed webhook got."""
        lines = [line for post in self.posts() for line in post["data"]["changes"]]
        return [(line["kind"], line["before"], line["after"]) for line in lines]


@pytest.fixture
def watched(workspace, server):
    return WatchedMarket(workspace, server)
