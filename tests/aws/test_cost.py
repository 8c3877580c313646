import json
from datetime import UTC, datetime
from decimal import Decimal

from pricedawn.aws.cost import estimate_month
from pricedawn.aws.prices import Usage
from tests.support.command import pricedawn_command
from tests.support.shop import products


def sites(count, more=""):
    return "\n".join(f'shop{n} = {{url = "https://shop{n}.example"{more}}}' for n in range(count))


def test_usage_is_charged_at_list_prices():
    assert round(Usage(gb_seconds=60_000, writes=3e6, reads=4e6).dollars, 3) == Decimal("3.375")


def test_hosts_share_a_fetcher_until_it_is_full(workspace):
    one, full, over = (
        estimate_month(workspace(sites(count), crawl="delay = 2"), 1000, 512).parts["Fetchers"] for count in (1, 25, 26)
    )
    assert round(one, 2) == Decimal("0.55")  # 30 nights of 2,200 seconds, at half a GB
    assert (full, round(over / one)) == (one, 2)


def test_a_million_nightly_pages_cost_what_the_benchmark_counts(workspace):
    month = estimate_month(workspace(sites(15), crawl="delay = 2"), 2000, 512)
    crawling = month.parts["Fetchers"] + month.parts["Their reads and writes"]
    assert round(float(crawling) * 1e6 / month.requests, 1) == 2.4


def test_a_weekly_site_counts_for_a_seventh(workspace):
    assert round(estimate_month(workspace(sites(1, ', schedule = "weekly"')), 700, 512).requests) == 3000


def test_a_folder_is_estimated_from_its_last_night_and_a_guess_is_named(market, shop, tmp_path):
    to_today = datetime.now(UTC) - market.clock.now()
    market.clock.advance(days=to_today.days)  # the command has a real clock, and distrusts a night in its future
    shop.publish(products(10))
    market.crawl()
    month = estimate_month(market.context, 1000, 512)
    assert (month.requests, month.prices, month.assumed) == (30 * len(shop.visits), 300, [])
    market.configure(f'lila = "{shop.url}"\nfaro = "https://faro.example"')
    done = pricedawn_command("-C", tmp_path, "fleet", "cost")
    assert "Total" in done.stdout
    assert "1,000 pages a night are assumed: faro." in done.stderr
    assert json.loads(pricedawn_command("-C", tmp_path, "fleet", "cost", "--json").stdout.splitlines()[0])["usd"]
