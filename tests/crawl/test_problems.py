import json

import msgspec

from pricedawn.cli.sites_view import print_sites, status_record
from pricedawn.language.problem import in_words
from pricedawn.model.site import Night
from pricedawn.model.status import SiteState
from tests.support.server import Reply
from tests.support.shop import TEXT, products


def test_why_a_site_stopped_is_worded_in_the_readers_language(market, shop):
    shop.publish(dict.fromkeys(products(12), lambda _: None))
    market.crawl()
    status = market.status()
    assert status.state is SiteState.UNREACHABLE
    assert in_words(status.detail, "es") == (
        f"10 páginas seguidas fallaron, la última con: la conexión se cerró ({shop.url}{shop.paths('/p/')[-1]})"
    )


def test_failed_sitemaps_are_english_strings_in_json_and_are_named_once_in_the_table(market, shop, capsys):
    shop.replies["/robots.txt"] = Reply(f"Sitemap: {shop.url}/a.xml\nSitemap: {shop.url}/b.xml", headers=TEXT)
    shop.replies |= {"/a.xml": Reply(status=500), "/b.xml": Reply(status=404)}
    market.crawl()
    failures = [f"{shop.url}/a.xml: HTTP 500", f"{shop.url}/b.xml: HTTP 404"]
    record = json.loads(json.dumps(status_record(market.status()), default=str))
    assert (record["failed_sitemaps"], record["detail"], record["list_problem"]) == (
        failures,
        "; ".join(failures),
        None,
    )
    print_sites([market.status()], "UTC")
    assert capsys.readouterr().out.count("a.xml") == 1


def test_a_night_that_was_stored_with_english_problems_still_opens():
    stored = {"day": "2026-03-04", "settings_digest": "", "detail": "timed out", "failed_sitemaps": ["a.xml: HTTP 500"]}
    night = msgspec.json.decode(json.dumps(stored), type=Night)
    assert (night.detail, night.failed_sitemaps) == ("timed out", ("a.xml: HTTP 500",))
