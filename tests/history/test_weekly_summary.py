from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from lxml import html

from pricedawn.language.errors import UserError
from tests.history.nights import night
from tests.support.web import BASE, Screen

SETTINGS = f'[web]\nurl = "{BASE}"\n[report]\nto = "all@aurora.example"\nweekly_to = '


class Outbox(list):
    """Keeps the summaries."""

    is_down = False

    def send(self, message):
        if "The week in prices" in message["Subject"]:
            if self.is_down:
                raise UserError("The server is down.")
            self.append(message)


def shop_with(market, readers='"All <ALL@aurora.example>"'):
    """Lila cuts on Tuesday of the first week. It is now the next Monday."""
    shop = market(more=SETTINGS + readers)
    outbox = Outbox()
    shop.context = replace(shop.context, send_mail=outbox.send)
    night(shop, "12500")
    night(shop, "8000")
    shop.next_day(5)
    assert shop.context.today.weekday() == 0
    assert outbox == []
    return shop, outbox


def text_of(message):
    return message.get_body(["plain"]).get_content()


def test_it_goes_out_once_a_week_and_leads_to_that_weeks_page(market):
    shop, outbox = shop_with(market)
    shop.report()
    shop.report(resend=True)
    for _ in range(3):
        night(shop, "8000")
    (message,) = outbox
    assert "- Losing: 0.5 (before: –)" in text_of(message)
    assert "- Cuts: rivals 1, us 0" in text_of(message)
    (link,) = html.fromstring(message.get_body(["html"]).get_content()).xpath("//a/@href")
    assert urlsplit(link).query.endswith("from=2030-03-04&to=2030-03-10")
    assert "Losing 0.5" in Screen(shop.context, link).text

    shop.next_day(6)  # no report on Monday or Tuesday
    night(shop, "8000")
    assert len(outbox) == 2
    assert "- Losing: 1.0 (before: 0.5)" in text_of(outbox[1])


def test_one_that_failed_is_sent_by_the_next_run(market):
    shop, outbox = shop_with(market)
    outbox.is_down = True
    with pytest.raises(UserError, match=r"week\.eml was written, but not mailed"):
        shop.report()
    outbox.is_down = False
    shop.next_day()
    shop.report()
    assert len(outbox) == 1


def test_someone_who_does_not_get_the_report_gets_no_link_to_it(market):
    shop, outbox = shop_with(market, '["all@aurora.example", "agency@outside.example"]')
    shop.report()
    assert BASE not in text_of(outbox[0]) + outbox[0].get_body(["html"]).get_content()


def test_none_is_written_without_readers_or_for_a_week_without_a_report(market):
    shop, outbox = shop_with(market, "[]")
    assert shop.report().week_summary is None
    shop = market(more=SETTINGS + '"all@aurora.example"')
    shop.next_day(14)
    assert shop.report().week_summary is None
    assert outbox == []


def test_a_damaged_history_costs_the_summary_and_not_the_morning(market):
    shop, outbox = shop_with(market)
    shop.next_day(20)
    night(shop, "8000")  # the quarter's last day
    outbox.clear()
    for name in shop.context.files.names("history/market"):
        if "2030-01-01" in name:
            shop.context.files.write(name, b"spoilt")
    assert shop.report().mailed
    assert outbox == []
