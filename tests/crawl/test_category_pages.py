"""Which category pages are asked for, judged from the shop's log."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest

from pricedawn.discover import categories
from pricedawn.jobs.crawl.dispatch import Round, Shard
from pricedawn.jobs.crawl.probe import probe
from pricedawn.jobs.crawl.shard import crawl_shard
from pricedawn.jobs.crawl.worker import Worker
from pricedawn.model.address import host_of
from pricedawn.model.coverage import CoverageState
from pricedawn.model.host import Lease
from pricedawn.model.status import SiteState
from tests.support.aisles import Aisles, Good, pesos
from tests.support.server import Reply


def after_first_night(market, aisles, compared=None):
    aisles.publish()
    market.crawl()
    aisles.compare(market, compared)


def menu(*paths):
    return Reply("<html><title>Lila</title><nav>" + "".join(f'<a href="{path}">Ver</a>' for path in paths) + "</nav>")


def test_only_the_cheapest_cover_is_read_once_it_is_known(market, shop):
    aisles = Aisles(shop, count=40)
    aisles.aisles = {"/c/a": list(range(0, 40, 4)), "/c/b": list(range(40)), "/c/c": [1, 2, 3]}
    after_first_night(market, aisles, compared=range(20))
    market.next_night()
    assert len(shop.paths("/c/")) == 6
    market.next_night()
    assert sorted(shop.paths("/c/")) == ["/c/b", "/c/b?page=2"]


def test_the_cover_follows_cards_that_slide_to_the_next_page(market, shop):
    aisles = Aisles(shop, count=30)
    after_first_night(market, aisles, compared=range(10))
    market.next_night()
    aisles.aisles["/cocina"] = [*range(25, 30), *range(25)]
    aisles.publish()
    market.next_night()
    assert market.status().confirmed_by_cards == 7


def test_a_plain_table_of_names_and_prices_is_a_category_page(market, shop):
    aisles = Aisles(shop)
    row = '<tr><td><a href="/p/good{0.number}">{0.title}</a></td><td>{1}</td></tr>'
    rows = "".join(row.format(good, pesos(good.price)) for good in aisles.goods.values())
    shop.replies["/cocina"] = Reply(f"<html><title>Cocina</title><h1>Cocina</h1><table>{rows}</table></html>")
    market.crawl()
    aisles.compare(market)
    market.next_night()
    assert (len(market.offers()), market.status().confirmed_by_cards) == (30, 27)


def test_a_few_compared_products_are_read_from_their_pages(market, shop):
    after_first_night(market, Aisles(shop), compared=range(5))
    market.next_night()
    assert shop.paths("/cocina") == []


def test_category_pages_that_save_nothing_are_given_up(market, shop):
    aisles = Aisles(shop, count=10)
    after_first_night(market, aisles)
    for night in range(8):
        for number in aisles.goods:
            aisles.change(number, price=11_000 + 10 * night)
        market.next_night()
    assert shop.paths("/cocina") == []
    assert "cost more" in str(market.status().cards_problem)


def test_a_category_that_only_the_sitemap_names_is_found(market, shop):
    aisles = Aisles(shop)
    shop.replies["/"] = menu()
    shop.replies["/map.xml"] = shop.urlset(["/cocina", *(f"/p/good{n}" for n in aisles.goods)])
    market.crawl()
    aisles.compare(market)
    market.next_night()
    assert market.status().confirmed_by_cards == 27


def test_a_shop_with_no_sitemap_is_read_from_its_menus(market, shop):
    aisles = Aisles(shop, count=31, has_sitemap=False)
    shop.replies |= {"/": menu("/hogar"), "/hogar": menu("/cocina")}
    market.crawl()
    assert [offer.price for offer in market.offers()][:30] == [good.price for good in aisles.goods.values()][:30]
    assert "Pasillo" not in {offer.title for offer in market.offers()}  # the last page has a lone card
    assert (market.status().state, market.status().coverage.state) == (SiteState.DONE, CoverageState.READ)
    assert max(Counter(shop.paths()).values()) == 1


def test_a_sitemap_of_categories_alone_leads_to_the_products(market, shop):
    Aisles(shop)
    shop.replies["/map.xml"] = shop.urlset(["/cocina"])
    market.crawl()
    market.next_night()
    market.next_night()
    assert len(market.offers()) == 30


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_a_new_card_is_a_new_page(market, shop, has_sitemap):
    aisles = Aisles(shop, count=25, has_sitemap=has_sitemap)
    after_first_night(market, aisles)
    market.next_night()
    sitemap = shop.replies.get("/map.xml")
    aisles.goods[99] = Good(99, 4_990, "Tostador")
    aisles.aisles["/cocina"].append(99)
    aisles.publish()
    shop.replies["/map.xml"] = sitemap
    market.next_night()
    assert market.offers()[-1].price == 4_990


def test_a_card_under_its_categorys_address_is_the_listed_page(market, shop):
    aisles = Aisles(shop)
    aisles.card_folder = "/cocina/p"
    after_first_night(market, aisles)
    market.next_night()
    assert (shop.paths("/cocina/p"), market.status().confirmed_by_cards) == ([], 27)


def test_paging_ends_where_it_repeats_itself(market, shop):
    aisles = Aisles(shop, count=10, has_sitemap=False)
    shop.replies["/cocina"] = aisles.category(range(10), "/cocina?page=2")
    for page in range(2, 50):
        shop.replies[f"/cocina?page={page}"] = aisles.category(range(10), f"/cocina?page={page + 1}")
    market.crawl()
    assert shop.paths("/cocina") == ["/cocina", "/cocina?page=2"]


def test_endless_paging_ends_at_the_limit(market, shop, monkeypatch):
    monkeypatch.setattr(categories, "MAX_PAGES_A_CATEGORY", 2)
    Aisles(shop, count=50, has_sitemap=False)
    market.crawl()
    assert len(shop.paths("/cocina")) == 2


def test_no_filter_forbidden_page_or_other_country_is_followed(market, shop):
    aisles = Aisles(shop, has_sitemap=False)
    aisles.rules = "Disallow: /*page=3"
    aisles.publish()
    shop.replies["/"] = menu("/cocina", "/cocina?sort=price", "/cocina?color=rojo", "/es-ar/cocina", "/outlet")
    market.configure(f'lila = {{ url = "{shop.url}", exclude = "/outlet", country = "CL" }}')
    market.crawl()
    others = [path for path in shop.paths() if not path.startswith("/p/")]
    assert others == ["/robots.txt", "/", "/sitemap.xml", "/cocina", "/cocina?page=2"]


def test_failing_category_pages_count_towards_the_ten_in_a_row(market, shop):
    aisles = Aisles(shop, count=50)
    after_first_night(market, aisles)
    market.next_night()
    shop.replies |= {path: Reply("", 500) for path in shop.replies if path.startswith(("/p/", "/cocina"))}
    market.next_night()
    assert [visit.status for visit in shop.visits].count(500) == 10


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_a_night_of_maintenance_does_not_make_us_forget_the_categories(market, shop, has_sitemap):
    aisles = Aisles(shop, has_sitemap=has_sitemap)
    after_first_night(market, aisles)
    market.next_night()
    notice = Reply("<html><title>En mantenimiento</title><h1>Volvemos pronto</h1></html>")
    shop.replies |= {path: notice for path in shop.replies if path.startswith("/cocina")}
    market.next_night()
    aisles.publish()
    market.next_night()
    assert market.status().confirmed_by_cards == 27


def test_a_guarded_category_page_ends_one_night_and_not_the_next(market, shop):
    aisles = Aisles(shop)
    after_first_night(market, aisles)
    shop.replies["/cocina"] = Reply("", 403, {"cf-mitigated": "challenge"})
    market.next_night()
    assert shop.paths()[-1] == "/cocina"
    market.next_night()
    assert (shop.paths("/cocina"), len(aisles.goods_asked_for())) == ([], 30)


def test_workers_that_each_have_a_few_seconds_ask_for_nothing_twice(market, shop):
    aisles = Aisles(shop, count=60)
    market.configure(crawl="delay = 2")
    after_first_night(market, aisles)
    market.clock.advance(days=1)
    shop.visits.clear()
    for _ in range(20):
        now = market.clock.now()
        lease = Lease("worker", now + timedelta(hours=1))
        worker = Worker(lease=lease, deadline=now + timedelta(seconds=7), poll_seconds=1)
        crawl_shard(market.context, Shard(Round(market.context.today, now), (host_of(shop.url),)), worker)
    assert max(Counter(shop.paths()).values()) == 1
    assert (market.status().state, market.status().confirmed_by_cards) == (SiteState.DONE, 57)


def test_a_forms_choices_of_currency_are_not_followed(market, shop):
    Aisles(shop, count=5, has_sitemap=False)
    switch = '<form id="form-currency" method="post"><a href="EUR">Euro</a></form>'
    shop.replies["/"] = Reply(f'<html><title>Lila</title><nav>{switch}<a href="/cocina">Cocina</a></nav></html>')
    market.crawl()
    assert (shop.paths("/EUR"), len(market.offers())) == ([], 5)


def test_a_cards_swatches_are_not_tried_as_categories(market, shop):
    aisles = Aisles(shop, count=5, has_sitemap=False)
    link = '<a href="/p/good0"><h2>Hervidor modelo 0</h2></a>'
    aisles.cards[0] = f'<li class="product">{link}<span class="price">$10.000</span><a href="/p/red"></a></li>'
    aisles.publish()
    market.crawl()
    assert (shop.paths("/p/red"), len(market.offers())) == ([], 5)


@pytest.mark.parametrize(
    "layout",
    [
        '<p class="price">{} <span class="price-tax">Ex Tax: $9.500</span></p>',
        '<div class="product-price-and-shipping"><span class="price">{}</span></div>',
    ],
)
def test_a_cards_price_is_not_mistaken_for_what_lies_beside_it(market, shop, layout):
    aisles = Aisles(shop, count=10)
    for number, good in aisles.goods.items():
        prices = layout.format(pesos(good.price))
        aisles.cards[number] = f'<li class="product"><a href="/p/good{number}"><h2>{good.title}</h2></a>{prices}</li>'
    after_first_night(market, aisles)
    market.next_night()
    assert market.status().confirmed_by_cards == 7


def test_paging_ends_where_it_only_shuffles_the_same_cards(market, shop):
    aisles = Aisles(shop, count=20, has_sitemap=False)
    for page in range(2, 12):
        numbers = range(12 - page, 22 - page)
        shop.replies[f"/cocina?page={page}"] = aisles.category(numbers, f"/cocina?page={page + 1}")
    market.crawl()
    assert (shop.paths("/cocina"), len(market.offers())) == (["/cocina", "/cocina?page=2", "/cocina?page=3"], 20)


@pytest.mark.parametrize("mark", ['rel="nofollow noopener"', 'style="display: none"', "hidden"])
def test_a_link_that_is_not_for_bots_is_not_followed_but_a_folded_menu_is(market, shop, mark):
    Aisles(shop, count=5, has_sitemap=False)
    links = f'<a {mark} href="/trampa">Ver</a><ul style="display: none"><li><a href="/cocina">Cocina</a></li></ul>'
    shop.replies["/"] = Reply(f"<html><title>Lila</title><nav>{links}</nav></html>")
    market.crawl()
    assert (shop.paths("/trampa"), len(market.offers())) == ([], 5)


def test_a_sitemap_that_a_shop_never_had_is_sought_weekly(market, shop):
    Aisles(shop, count=3, has_sitemap=False)
    market.crawl()
    asked = []
    for _ in range(8):
        market.next_night()
        asked.append(len(shop.paths("/sitemap.xml")))
    assert asked == [0, 0, 0, 0, 0, 0, 1, 0]
    assert (market.status().state, market.status().coverage.state) == (SiteState.DONE, CoverageState.READ)


def test_a_shop_with_no_sitemap_whose_categories_are_forbidden_is_said_to_be_so(market, shop):
    aisles = Aisles(shop, has_sitemap=False)
    aisles.rules = "Disallow: /cocina"
    aisles.publish()
    market.crawl()
    assert "robots.txt forbids pages that its menus lead to" in str(market.status().detail)


def test_paging_that_robots_cuts_short_is_counted(market, shop):
    aisles = Aisles(shop, has_sitemap=False)
    aisles.rules = "Disallow: /*?page="
    aisles.publish()
    market.crawl()
    assert (len(market.offers()), market.status().forbidden_category_pages) == (10, 1)


@pytest.mark.parametrize("badge", ["-20%", "-20% en el carro"])
def test_a_new_percentage_on_a_card_with_the_old_price_sends_us_to_the_page(market, shop, badge):
    aisles = Aisles(shop)
    after_first_night(market, aisles)
    market.next_night()
    number = aisles.goods_asked_for()[0]  # so it is not tomorrow's check
    aisles.cards[number] = replace(aisles.goods[number], badge=badge)
    aisles.change(number, price=8_000)
    market.next_night()
    assert 8_000 in [offer.price for offer in market.offers()]


def test_a_probe_says_that_robots_forbids_the_categories(market, shop):
    aisles = Aisles(shop, has_sitemap=False)
    aisles.rules = "Disallow: /cocina"
    aisles.publish()
    market.configure()
    assert "robots.txt forbids pages that its menus lead to" in str(probe(market.context, shop.url)["detail"])
