from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.morning.report import make_report
from pricedawn.model.status import SiteState
from tests.support.server import Reply
from tests.support.shop import product_page, products

BOT_CHECK = Reply(status=403, headers={"cf-mitigated": "challenge"})


def nights_visited(market, shop, nights):
    visited = []
    for night in range(1, nights + 1):
        market.next_night()
        visited += [night] if shop.visits else []
    return visited


def test_a_shop_that_refuses_us_night_after_night_is_left_alone_for_longer_and_longer(market, shop, tmp_path):
    shop.replies["/robots.txt"] = BOT_CHECK
    market.crawl()
    assert nights_visited(market, shop, 20) == [1, 2, 4, 8, 15]
    status = market.status()
    assert (status.state, status.refused_nights) == (SiteState.BOT_CHECK, 6)
    (tmp_path / "catalog.csv").write_text("sku,title,price\nA,Nuestro,1000\n")
    page = market.context.files.read(make_report(market.context, load_catalog(market.context)).files[0])
    assert b"it refused us 6 nights in a row" in page


def test_one_night_of_welcome_ends_it(market, shop):
    shop.replies["/robots.txt"] = BOT_CHECK
    market.crawl()
    nights_visited(market, shop, 2)
    shop.publish(products(2))
    assert nights_visited(market, shop, 4) == [2, 3, 4]
    assert market.status().refused_nights == 0


def test_neither_a_change_of_settings_nor_a_resume_cuts_the_rest_short(market, shop):
    shop.replies["/robots.txt"] = BOT_CHECK
    market.crawl()
    nights_visited(market, shop, 2)
    market.configure(f'lila = {{ url = "{shop.url}", delay = 9 }}')
    assert nights_visited(market, shop, 1) == []


def test_a_learned_delay_eases_only_slowly_after_clean_nights(market, shop):
    replies = iter([Reply(status=429)] * 2)
    shop.publish({"/p/0": lambda _: next(replies, None) or product_page("S0")})
    market.configure(crawl="delay = 2")
    market.crawl()
    delays = [market.status().delay]
    for _ in range(20):
        market.next_night()
        delays.append(round(market.status().delay, 2))
    assert delays[:6] == [8, 8, 8, 8, 7.2, 6.48]
    assert delays[-1] == 2
