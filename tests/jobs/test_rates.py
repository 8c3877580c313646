import json
from datetime import date
from decimal import Decimal

import pytest

from pricedawn.jobs.pricing.exchange_rates import load_rates
from pricedawn.model.rate import Rate
from tests.support.server import Reply

PATH = "/v2/rates?base=USD"


def quotes(day="2030-03-03", **rates):
    return Reply(
        json.dumps([{"date": day, "base": "USD", "quote": code, "rate": rate} for code, rate in rates.items()])
    )


@pytest.fixture
def shop(workspace, server):
    server.replies[PATH] = quotes(CLP=1000.0, EUR=0.8, ARS=1250, BRL=0)
    return workspace(more=f'[rates]\nARS = 0.7\n[rates_service]\nenabled = true\nurl = "{server.url}"')


def test_the_service_is_asked_only_when_turned_on(workspace, server):
    context = workspace(more=f'[rates]\nUSD = 950\n[rates_service]\nurl = "{server.url}"')
    assert load_rates(context) == {"USD": Rate(currency="USD", value=Decimal(950), source="settings")}
    assert server.visits == []


def test_the_settings_come_first_and_a_missing_rate_is_absent(shop):
    assert {code: (str(rate.value), rate.source, rate.day) for code, rate in load_rates(shop).items()} == {
        "USD": ("1000.0", "frankfurter", date(2030, 3, 3)),
        "EUR": ("1250", "frankfurter", date(2030, 3, 3)),
        "ARS": ("0.7", "settings", None),
    }


def test_the_service_is_asked_once_a_day(shop, server, clock):
    for hours in (0, 5, 24):
        clock.advance(hours=hours)
        load_rates(shop)
    assert len(server.visits) == 2


@pytest.mark.parametrize(
    "reply", [Reply('{"status":422}', 422), Reply("", 503), Reply("<html>"), Reply("[]"), lambda _: None]
)
def test_a_failing_service_leaves_the_last_rates_for_a_week(shop, server, clock, caplog, reply):
    load_rates(shop)
    server.replies[PATH] = reply
    clock.advance(days=2)
    assert [load_rates(shop)["USD"].day for _ in range(2)] == [date(2030, 3, 3)] * 2
    assert (len(server.visits), "No new exchange rates" in caplog.text) == (2, True)
    clock.advance(days=6)
    assert list(load_rates(shop)) == ["ARS"]


def test_without_our_own_currency_the_service_gives_nothing(shop, server):
    server.replies[PATH] = quotes(EUR=0.8)
    assert list(load_rates(shop)) == ["ARS"]
