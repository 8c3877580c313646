from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from pricedawn.model.address import Scope, host_of, origin_of
from pricedawn.model.clock import Calendar
from pricedawn.text.urls import clean_url

SANTIAGO = ZoneInfo("America/Santiago")


@pytest.mark.parametrize(
    ("opens", "local", "day"),
    [
        (0, "04T00:00", 4),
        (0, "04T23:59", 4),
        (3, "04T02:59", 3),
        (12, "04T13:00", 4),
        (22, "04T22:00", 5),
        (22, "05T07:30", 5),
    ],
)
def test_a_day_begins_when_the_window_opens(opens, local, day):
    instant = datetime.fromisoformat(f"2030-03-{local}").replace(tzinfo=SANTIAGO)
    assert Calendar(SANTIAGO, time(opens)).day_of(instant) == date(2030, 3, day)


@pytest.mark.parametrize("opens", [time(0), time(0, 30), time(23, 30)])
def test_days_never_go_back_when_the_clocks_change(opens):
    calendar = Calendar(SANTIAGO, opens)
    for start in (datetime(2024, 4, 5, tzinfo=UTC), datetime(2024, 9, 6, tzinfo=UTC)):
        days = [calendar.day_of(start + timedelta(minutes=15 * step)) for step in range(400)]
        assert days == sorted(days)


def test_robots_belong_to_an_origin_and_pace_to_a_host():
    assert origin_of("https://WWW.Shop.example:443/a") == "https://www.shop.example"
    assert host_of("https://www.shop.example/a") == host_of("http://shop.example:80") == "shop.example"
    assert host_of("http://shop.example:8080/") == "shop.example:8080"


def test_a_site_is_a_host_and_whole_path_steps():
    scope = Scope.of("https://shop.example/cl/")
    assert scope.holds("http://www.shop.example/cl")
    assert scope.holds("https://shop.example/cl/p?x=1")
    assert not scope.holds("https://shop.example/clothes")
    assert not scope.holds("https://cdn.shop.example/cl/p")


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("HTTPS://Shop.example:443", "https://shop.example/"),
        ("../b c#top", "https://shop.example/b%20c"),
        ("https://ñandú.example/%2e%2e/a", "https://xn--and-6ma2c.example/a"),
        ("https://shop.example@other.example/", None),
        ("https://shop.example:99999/", None),
        ("file:///etc/hosts", None),
    ],
)
def test_an_address_is_judged_as_it_goes_on_the_wire(text, url):
    assert clean_url(text, "https://shop.example/p/a") == url
