from datetime import timedelta

import pytest

from pricedawn.fetch.pace import after_refusal, gap, ready_at
from pricedawn.fetch.robots import Robots, robots_text
from pricedawn.model.host import Pace
from tests.support.clock import START


def robots(body, whole=True):
    return Robots(robots_text(body if isinstance(body, bytes) else body.encode(), whole), "AuroraBot")


@pytest.mark.parametrize(
    ("body", "path", "allowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow: /a".encode("utf-16"), "/a", False),
        ("User-agent: *\rDisallow: /a\r", "/a", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a/b", "/a/b", True),
        ("User-agent: *\nDisallow: /*?sort=\nDisallow: /*.php$", "/x?sort=1", False),
        ("User-agent: *\nDisallow: /\nUser-agent: AuroraBot\nDisallow: /b", "/a", True),
        ("User-agent: *\nDisallow: /\nUser-agent: Aurora\nAllow: /", "/a", False),
        ("User-agent: Other\nUser-agent: AuroraBot\nDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow: /año", "/a%C3%B1o", False),
        ("User-agent: *\nDisallow: /%61", "/a", False),
        ("User-agent: *\nDisallow: /\nAllow: /%61", "/a", False),
        ("User-agent: *\nDisallow: /\nAllow: /%61", "/%61", True),
        ("<html>Welcome</html>", "/a", True),
    ],
)
def test_rules_are_read_as_their_writer_meant(body, path, allowed):
    assert robots(body).allows(f"https://shop.example{path}") is allowed


def test_the_half_line_at_which_a_huge_file_was_cut_allows_nothing():
    assert not robots("User-agent: *\nDisallow: /\nAllow: /", whole=False).allows("https://shop.example/a")


@pytest.mark.parametrize(
    ("line", "delay"),
    [("Crawl-delay: 2.5", 2.5), ("Request-rate: 1/10s", 10), ("Crawl-delay: -1", 0), ("Crawl-delay: nan", 0), ("", 0)],
)
def test_the_asked_delay(line, delay):
    assert robots(f"User-agent: *\n{line}").delay == delay


def test_absurd_delays_are_obeyed_without_overflowing():
    pace = Pace(crawl_delays={"o": robots("User-agent: *\nCrawl-delay: 1e300").delay})
    assert ready_at(after_refusal(pace, 0, START, "9" * 400), 0) > START + timedelta(days=365)


def test_a_public_host_never_gets_under_a_second_whatever_the_settings():
    assert (gap(Pace(public=True), 0), gap(Pace(public=False), 0)) == (1, 0)
