"""The variants in the pages of platforms that have no list."""

import json
from html import escape

import pytest

from pricedawn.jobs.admin.status import ask_for_reread
from tests.support.history import points_of
from tests.support.pages import BARCODES, offers, page, product, reading, script
from tests.support.server import Reply

OPENCART = '<script src="catalog/view/javascript/common.js"></script>'


def opencart(*groups):
    fields = "".join(
        f'<div class="{box}"><select name="option[{number}]"><option value="">Choose</option>'
        + "".join(f'<option value="{number}{n}">{label}</option>' for n, label in enumerate(labels))
        + "</select></div>"
        for number, (box, labels) in enumerate(groups, 1)
    )
    form = f'<form>{fields}<input type="hidden" name="product_id" value="30"></form>'
    return page(OPENCART + product(gtin=BARCODES[0]), f"<h1>Kettle</h1>{form}")


def test_opencarts_required_options_add_their_surcharges():
    html = opencart(("required", ["1 l", "2 l (+€4.50)"]), ("required", ["Red (-€1.00)"]), ("", ["Wrap (+€2.00)"]))
    assert offers(html, "variant_id", "title", "price", "gtin") == [
        ("30-10-20", "Kettle - 1 l / Red", "47.00", ""),
        ("30-11-20", "Kettle - 2 l / Red", "51.50", ""),
    ]


@pytest.mark.parametrize(("kind", "name"), [("radio", "option[2]"), ("checkbox", "option[2][]")])
def test_a_required_button_or_box_adds_its_surcharge_however_deep_it_lies(kind, name):
    field = f'<label><input type="{kind}" name="{name}" value="5"> Steel (+€12.00)</label>'
    group = f'<div class="form-group required"><div><div><div>{field}</div></div></div></div>'
    html = opencart(("required", ["1 l"])).replace("</form>", f"{group}</form>")
    assert offers(html, "title", "price") == [("Kettle - 1 l / Steel", "60.00")]


def test_a_number_in_an_options_name_is_no_surcharge():
    assert offers(opencart(("required", ["Lens (+2.5)"])), "title", "price") == [("Kettle - Lens (+2.5)", "48.00")]


def test_an_option_that_is_priced_in_an_unknown_way_is_unseen():
    found = reading(opencart(("required", ["1 l", "2 l (=€60.00)"])))
    assert ([listing.title for listing in found.listings], found.unseen_variants) == (["Kettle - 1 l"], 1)


def bigcommerce(prices, form="", **facts):
    state = {"product_attributes": {"sku": "K1", "upc": BARCODES[0], "instock": True, "price": prices, **facts}}
    return page(script(f"var BCData = {json.dumps(state)};", ""), f"<h1>Kettle</h1><form>{form}</form>")


def euros(value):
    return {"value": value, "currency": "EUR"}


def test_bigcommerce_gives_the_price_with_tax():
    html = bigcommerce({"without_tax": euros(40), "with_tax": euros(48), "non_sale_price_with_tax": euros(60)})
    assert offers(html, "sku", "price", "was_price", "currency", "doubts") == [("K1", "48.00", "60.00", "EUR", "")]


def test_bigcommerces_range_is_doubted_and_its_variants_are_counted():
    span = {"min": {"with_tax": euros(48)}, "max": {"with_tax": euros(55)}}
    sizes = "".join(f'<input type="radio" name="attribute[1]" value="{n}">' for n in (7, 8, 9))
    wrap = '<select name="attribute[2]"><option value="20">No</option><option value="21">Yes</option></select>'
    html = bigcommerce({"with_tax": euros(48), "price_range": span}, sizes + wrap, available_variant_values=[7, 8, 9])
    assert (offers(html, "doubts"), reading(html).unseen_variants) == ([("price_range",)], 2)


@pytest.mark.parametrize(
    ("of_second", "stock"), [([], {}), (["12"], {"salable": {"93": {"1": ["11"]}}})], ids=["by options", "by salable"]
)
def test_magentos_sold_out_child_keeps_its_name(of_second, stock):
    options = [{"id": "1", "label": "1 l", "products": ["11"]}, {"id": "2", "label": "2 l", "products": of_second}]
    config = {"attributes": {"93": {"options": options}}, "index": {"11": {"93": "1"}, "12": {"93": "2"}}, **stock}
    config["optionPrices"] = {"11": {"finalPrice": {"amount": 48}}, "12": {"finalPrice": {"amount": 55}}}
    body = "<h1>Kettle</h1>" + script({"jsonConfig": config}, 'type="text/x-magento-init"')
    first, second = offers(
        page(product(), body, body_tag='<body class="catalog-product-view">'), "title", "availability"
    )
    assert (first[1] != "out_of_stock", second) == (True, ("Kettle - 2 l", "out_of_stock"))


@pytest.mark.parametrize(("template", "expected"), [("product", [("40.00",), ("55.00",)]), ("404", [])])
def test_tiendanubes_variants_count_only_on_a_products_page(template, expected):
    variants = [{"id": n, "option0": f"{n} l", "price_number": price} for n, price in ((1, 40), (2, 55))]
    body = f'<h1>Kettle</h1><div id="single-product" data-variants="{escape(json.dumps(variants))}"></div>'
    assert offers(page(script(f'LS.template = "{template}";', ""), body), "price") == expected


@pytest.mark.parametrize(
    ("note", "availability"),
    [
        ("Availability: Pre-Order", "preorder"),
        ("<b>Disponibilidad:</b></li><li>Preventa", "preorder"),
        ("Availability: In Stock</li><li>Pre-order our next model", "in_stock"),
    ],
)
def test_a_stock_label_may_say_pre_order(note, availability):
    body = (
        f"<h1>Kettle</h1><ul><li>Product Code: K1</li><li>{note}</li></ul><h2>€48.00</h2><button>Add to Cart</button>"
    )
    assert offers(page(OPENCART, body), "availability") == [(availability,)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Red"], {"Kettle - Red": (False, [48, 48])}),
        (
            ["Red", "Steel (+€4.00)"],
            {"Kettle": (True, [48]), "Kettle - Red": (False, [48]), "Kettle - Steel": (False, [52])},
        ),
    ],
)
def test_a_stored_opencart_offer_keeps_its_history_when_it_gains_variants(market, shop, labels, expected):
    shop.publish({"/p/kettle": Reply(opencart())})
    market.crawl()
    shop.publish({"/p/kettle": Reply(opencart(("required", labels)))})
    ask_for_reread(market.context, "lila")
    market.next_night()
    found = {}
    for offer in market.offers():
        history = points_of(market.context.store, offer)
        found[offer.title] = (bool(offer.withdrawn), [point.price for point in history])
    assert found == expected
