from tests.support.server import Reply


def test_a_price_plus_vat_is_doubted_until_the_settings_say_that_the_site_is_net(market, shop):
    body = '<h1>Tetera</h1><p>SKU: T-100</p><p class="price">$10.000 + IVA</p><button>Comprar</button>'
    shop.publish({"/p/tetera": Reply(body)})
    market.crawl()
    assert [offer.doubts for offer in market.offers()] == [("conditional_price",)]
    market.configure(f'lila = {{ url = "{shop.url}", prices_include_vat = false }}')
    market.next_night(days=40)
    assert [(offer.price, offer.doubts) for offer in market.offers()] == [(10000, ())]
