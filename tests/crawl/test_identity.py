import json
from decimal import Decimal

from pricedawn.jobs.history.exports import EXPORTS
from pricedawn.jobs.offers.batch import Batch
from pricedawn.jobs.offers.writer import OfferWriter
from pricedawn.jobs.sites import find_site
from pricedawn.model.offer import Listing
from tests.support.builders import gtin
from tests.support.server import Reply
from tests.support.shop import product_page, products, redirect


def variants(*offers, name="Bruma"):
    markup = {"@type": "Product", "name": name, "brand": "Lila"}
    markup["offers"] = [{"@type": "Offer", "priceCurrency": "CLP", **offer} for offer in offers]
    return Reply(f'<script type="application/ld+json">{json.dumps(markup)}</script><h1>{name}</h1>')


def republish(market, shop, pages):
    shop.publish(pages, lastmods=dict.fromkeys(pages, str(market.clock.now().date())))
    market.next_night()


def histories(market):
    return sorted(market.history(offer) for offer in market.offers())


def test_an_offer_keeps_its_id_when_its_address_and_title_change_together(market, shop):
    shop.publish({"/p/bruma": product_page("B1", "100", "Bruma")})
    market.crawl()
    del shop.replies["/p/bruma"]
    republish(market, shop, {"/perfumes/nueva-bruma": product_page("B1", "90", "Nueva Bruma EDP")})
    assert histories(market) == [[100, 90]]
    assert market.offers()[0].url.endswith("/perfumes/nueva-bruma")


def test_an_offer_follows_a_redirect_to_its_new_page(market, shop):
    shop.publish({"/p/old": product_page("B1", "100", "Bruma")})
    market.crawl()
    shop.replies["/p/new"] = product_page("B1", "90", "Bruma EDP")
    republish(market, shop, {"/p/old": redirect("/p/new")})
    assert (histories(market), market.offers()[0].withdrawn) == ([[100, 90]], None)


def test_a_new_sku_is_recognised_by_the_barcode_and_a_missing_barcode_erases_nothing(market, shop):
    shop.publish({"/a": product_page("OLD", "100", "Bruma", gtin(7))})
    market.crawl()
    republish(market, shop, {"/b": product_page("NEW", "90", "Bruma EDP", gtin(7))})
    republish(market, shop, {"/b": product_page("NEW", "80", "Bruma EDP")})
    assert (histories(market), market.offers()[0].gtin) == ([[100, 90, 80]], gtin(7))


def test_a_sku_or_barcode_that_several_products_share_is_no_alias(market, shop):
    def pages(extra):
        return {
            "/a": product_page("GEN", str(100 + extra), "Bruma 50 ml"),
            "/b": product_page("GEN", str(200 + extra), "Bruma 80 ml"),
            "/c": product_page("C", str(300 + extra), "Sal", gtin(7)),
            "/d": product_page("D", str(400 + extra), "Sal", gtin(7)),
        }

    shop.publish(pages(0))
    market.crawl()
    republish(market, shop, dict(reversed(pages(1).items())))
    assert histories(market) == [[100, 101], [200, 201], [300, 301], [400, 401]]


def test_one_product_at_two_addresses_is_one_offer(market, shop):
    shop.publish({"/p/bruma": product_page("B1"), "/sale/p/bruma": product_page("B1")})
    market.crawl()
    assert histories(market) == [[10000]]


def test_an_address_given_to_another_product_passes_on_neither_history_nor_barcode(market, shop):
    shop.publish({"/p/1": product_page(None, "100", "Bruma EDP 50 ml", gtin(7))})
    market.crawl()
    republish(market, shop, {"/p/1": product_page("X", "900", "Bruma EDP 80 ml")})
    old, new = market.offers()
    assert (bool(old.withdrawn), new.gtin, market.history(new)) == (True, None, [900])


def test_variants_keep_their_ids_in_any_order_and_one_that_goes_is_withdrawn(market, shop):
    small, large = {"sku": "S", "name": "50 ml", "price": "100"}, {"sku": "L", "name": "80 ml", "price": "200"}
    shop.publish({"/p": variants(small, large)})
    market.crawl()
    republish(market, shop, {"/p": variants(large, small)})
    republish(market, shop, {"/p": variants(large)})
    assert [(offer.sku, market.history(offer), bool(offer.withdrawn)) for offer in market.offers()] == [
        ("L", [200, 200, 200], False),
        ("S", [100, 100], True),
    ]


def test_variants_that_share_a_sku_are_told_apart_by_name(market, shop):
    small, large = {"sku": "B", "name": "50 ml", "price": "100"}, {"sku": "B", "name": "80 ml", "price": "200"}
    shop.publish({"/p": variants(small, large)})
    market.crawl()
    republish(market, shop, {"/p": variants(large, small)})
    assert histories(market) == [[100, 100], [200, 200]]


def test_a_used_item_never_takes_over_the_new_ones_history(market, shop):
    shop.publish({"/p": variants({"sku": "B", "price": "100"})})
    market.crawl()
    republish(market, shop, {"/p": variants({"sku": "B", "price": "60", "itemCondition": "UsedCondition"})})
    assert histories(market) == [[60], [100]]


def test_a_title_at_a_stable_address_is_enough_to_keep_an_offer(market, shop):
    shop.publish({"/p": product_page(None, "100", "Algo")})
    market.crawl()
    republish(market, shop, {"/p": product_page(None, "90", "Algo")})
    assert histories(market) == [[100, 90]]


def test_a_site_keeps_its_history_when_renamed_moved_or_removed(market, shop):
    shop.publish(products(1))
    market.crawl()
    key = market.key()
    market.configure(f'violeta = "{shop.url}/"\nlila = "https://other.example"')
    assert market.key("violeta") == key != market.key("lila")
    market.configure('violeta = "https://new.example"')
    assert market.key("violeta") == key
    context = market.configure('faro = "https://faro.example"')
    assert [record["site"] for record in EXPORTS["prices"].records(context)] == ["violeta"]


def test_a_site_learns_its_usual_currency(market, shop):
    shop.publish(products(3) | {"/usd": product_page("U", "12.00", currency="USD")})
    market.crawl()
    assert find_site(market.context, "lila").record.currency == "CLP"


def test_an_article_with_an_amount_is_no_offer_but_a_page_with_a_buy_button_is(market, shop):
    price = '<span class="price">$19.990</span>'
    article = Reply(f"<h1>Reseña de Alba</h1>{price}")
    shop.publish({"/resena": article, "/alba": Reply(f"<h1>Alba</h1>{price}<button>Añadir al carrito</button>")})
    market.crawl()
    assert [offer.title for offer in market.offers()] == ["Alba"]


def test_a_real_sighting_wins_after_a_run_with_the_clock_a_year_ahead(market, shop):
    shop.publish({"/p": product_page("B1", "100")})
    market.next_night(days=365)
    market.clock.advance(days=-365)
    [stored] = market.offers()
    batch = Batch(market.context.store, market.key())
    listing = Listing(url=stored.url, title=stored.title, sku="B1", price=Decimal(90))
    OfferWriter(market.context, batch, signs={}).record(stored.page, [listing], [stored.external_id])
    batch.save()
    today = market.clock.now().date()
    assert [(offer.price, offer.seen_at.date(), offer.first_seen) for offer in market.offers()] == [(90, today, today)]
