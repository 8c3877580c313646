from pricedawn.jobs.offers.price_lists import read_price_lists
from pricedawn.jobs.sites import find_site
from pricedawn.store.tables.offers import OFFERS
from tests.support.builders import gtin


def live_barcodes(shop, row):
    shop.send_list(row, header="sku,title,ean,price")
    read_price_lists(shop.context)
    offers = shop.context.store.query(OFFERS, find_site(shop.context, "andes").key)
    return [offer.gtin for offer in offers if not offer.withdrawn]


def test_a_code_keeps_its_barcode_through_a_rewording_and_loses_it_to_another_product(buyer):
    shop = buyer()
    live_barcodes(shop, f"A1,Bruma EDP 50 ml,{gtin(1)},100")
    assert live_barcodes(shop, "A1,Perfume Bruma Eau de Parfum 50ml,,100") == [gtin(1)]
    assert live_barcodes(shop, "A1,Bruma EDP 100 ml,,150") == [None]
