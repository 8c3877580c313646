import pytest

from pricedawn.extract.page import read_page
from pricedawn.model.reading import PageHints
from tests.support.pages import BARCODES, URL, offers, page, prices, product, script, tags

EUR = {"priceCurrency": "EUR"}
KILO = {"value": 1, "unitCode": "KGM"}


def specified(*specifications, **offer):
    return page(product({**EUR, **offer, "priceSpecification": list(specifications)}))


def microdata(offer, kind="itemscope itemtype", name="itemprop"):
    html = (
        '<div KIND="https://schema.org/Product"><h1 NAME="name">Kettle</h1><a NAME="brand" href="/faro">Faro</a>'
        '<div NAME="offers" KIND="https://schema.org/Offer">'
        f'<meta NAME="priceCurrency" content="EUR">{offer}</div></div>'
    )
    return html.replace("KIND", kind).replace("NAME", name)


@pytest.mark.parametrize(
    "other",
    [
        {"validForMemberTier": {"@id": "#gold"}},
        {"referenceQuantity": KILO},
        {"eligibleQuantity": {"minValue": 6}},
        {"priceComponentType": "https://schema.org/Installment"},
        {"priceComponentType": "https://schema.org/Downpayment"},
        {"billingDuration": 12},
        {"priceType": "https://schema.org/MinimumAdvertisedPrice"},
        {"@type": "DeliveryChargeSpecification"},
        {"valueAddedTaxIncluded": False},
        {"priceCurrency": "USD"},
    ],
)
def test_other_amounts_are_not_the_price(other):
    assert prices(specified({"price": "9.00", **other}, {"price": "48.00"})) == [("48.00", "", "")]


@pytest.mark.parametrize("kind", ["ListPrice", "https://schema.org/StrikethroughPrice", "schema:MSRP"])
def test_a_former_price_is_kept_apart(kind):
    assert prices(specified({"price": 60, "priceType": kind}, {"price": 48})) == [("48.00", "60.00", "")]


def test_a_sale_price_replaces_the_offers_own():
    assert prices(specified({"price": 48, "priceType": "SalePrice"}, price=60)) == [("48.00", "60.00", "")]


def test_a_price_for_members_alone_is_doubted():
    assert prices(specified({"price": 9, "validForMemberTier": "gold"})) == [("9.00", "", "conditional_price")]


def test_a_packs_own_quantity_is_no_unit_price():
    pack = {"value": 250, "unitCode": "GRM", "valueReference": KILO}
    assert prices(specified({"price": 4.5, "referenceQuantity": pack})) == [("4.50", "", "")]


@pytest.mark.parametrize(
    ("amounts", "expected"),
    [
        ({"lowPrice": 8, "highPrice": 30}, ("8.00", "", "price_range")),
        ({"lowPrice": 8}, ("8.00", "", "price_range")),
        ({"lowPrice": 8, "highPrice": "8.00"}, ("8.00", "", "")),
        ({"price": 8, "lowPrice": 10, "highPrice": 10}, ("8.00", "10.00", "")),
        ({"price": 8, "lowPrice": 8, "highPrice": 30}, ("8.00", "", "price_range")),
        ({"price": [8.5, "€ 8,50", ""]}, ("8.50", "", "")),
        ({"price": [8, 9]}, ("8.00", "", "several_prices")),
        ({"price": "0.00"}, ("", "", "")),
        ({"price": -1}, ("", "", "")),
        ({"price": "1.299"}, ("1.30", "", "ambiguous_number")),
    ],
)
def test_what_is_not_one_price_is_doubted_or_unknown(amounts, expected):
    assert prices(page(product({**EUR, **amounts}))) == [expected]


def test_a_bare_number_keeps_its_digits_until_the_currency_is_known():
    block = '{"@type":"Product","name":"Kettle","offers":{"price":24.990}}'
    assert prices(page(script(block)), currency="CLP") == [("24990", "", "")]
    assert prices(page(script(block)), currency="EUR") == [("24.99", "", "")]


def test_variants_have_their_own_codes_titles_and_addresses():
    variants = [
        {"size": size, "gtin": code, "offers": {"price": price, "url": f"/p/kettle?variant={price}00", **EUR}}
        for size, code, price in (("1 l", BARCODES[0], 40), ("2 l", BARCODES[1], 55))
    ]
    group = {"@type": "ProductGroup", "name": "Kettle", "brand": "Faro", "hasVariant": [*variants, {"url": "/p/other"}]}
    assert offers(page(script(group)), "title", "brand", "gtin", "variant_id", "url", url=f"{URL}?variant=5500") == [
        ("Kettle - 2 l", "Faro", f"0{BARCODES[1]}", "5500", f"{URL}?variant=5500"),
        ("Kettle - 1 l", "Faro", f"0{BARCODES[0]}", "4000", f"{URL}?variant=4000"),
    ]


def test_variants_that_are_named_alike_are_told_apart_and_take_no_barcode_from_the_parent():
    html = page(product([{"sku": "A-1", "price": 5}, {"sku": "A-5", "price": 21}], gtin13=BARCODES[0]))
    assert offers(html, "title", "gtin") == [("Kettle (A-1)", ""), ("Kettle (A-5)", "")]


def test_each_seller_and_condition_is_an_offer_and_new_comes_first():
    used, other = {"price": 30, "itemCondition": "UsedCondition"}, {"price": 45, "seller": {"name": "Lila"}}
    html = page(product({"@type": "AggregateOffer", "lowPrice": 30, "offers": [used, {"price": 48}, other]}))
    assert offers(html, "price", "condition", "seller", "doubts") == [
        ("48.00", "unknown", "", ""),
        ("45.00", "unknown", "Lila", ""),
        ("30.00", "used", "", ""),
    ]


def test_offers_in_other_currencies_are_left_out():
    html = page(product([{"price": 52, "priceCurrency": "USD"}, {"price": 48, **EUR}]))
    assert offers(html, "price", "currency", currency="EUR") == [("48.00", "EUR")]


def test_a_recommended_product_lends_nothing():
    lid = {"@type": "Product", "name": "Spare lid", "url": "/p/lid", "gtin": BARCODES[0], "offers": {"price": 6}}
    assert offers(page(script(lid) + product(isRelatedTo=lid)), "title", "price", "gtin") == [("Kettle", "48.00", "")]
    assert offers(page(script(lid), "<h1>Kettle</h1>"), "price") == []


@pytest.mark.parametrize(
    "block",
    [
        '/*<![CDATA[*/ {"@type":"Product","name":"Kettle","offers":{"price":"48",},}; /*]]>*/',
        '<!-- {"@type":"Product","name":"Kettle","description":"a\tb\nc \\x d","offers":{"price":48}} -->',
        '{"@type":"Product","name":"Kettle","description":"the "best" 12" one","offers":{"price":48}}',
        '{"@type":"Product","name":"Kettle"\n "mpn":, // none\n "offers":{"price":48}}',
        '{"@type":"WebSite"} {"@type":"http://schema.org/Product","Name":"Kettle","schema:offers":[[{"Price":48}]]}',
        '{"@type":"ItemPage","mainEntity":{"@type":"Product","name":{"@value":"Kettle"},"offers":{"price":48}}}',
        '{"@type":"Offer","price":48,"itemOffered":{"@type":"Product","name":"Kettle"}}',
        '{"@graph":[{"@type":"Product","name":"Kettle","offers":{"@id":"#o"}},{"@id":"#o","price":48,"offers":"#o"}]}',
        "{&quot;@type&quot;:&quot;Product&quot;,&quot;name&quot;:&quot;Kettle&quot;,&quot;offers&quot;:{&quot;price&quot;:48}}",
    ],
)
def test_untidy_json_ld_is_read(block):
    assert offers(page(script("{broken") + script("") + script(block)), "title", "price") == [("Kettle", "48.00")]


def test_markup_in_a_comment_says_nothing():
    assert prices(page(f"<!-- {product({'price': 9})} -->{product()}")) == [("48.00", "", "")]


@pytest.mark.parametrize(
    "offer",
    [
        '<meta itemprop="price" content="1048.95">',
        '<span itemprop="price">1.048<sup>95</sup></span>',
        '<span itemprop="price">1.048,95 €</span>',
        '<p itemprop="price"><del>1.200,00 €</del> 1.048,95 €</p>',
    ],
)
def test_microdata_prices(offer):
    assert offers(page(body=microdata(offer)), "price", "brand", "price_source") == [("1048.95", "Faro", "microdata")]


def test_rdfa_is_read_like_microdata():
    html = page(body=microdata('<meta property="schema:price" content="48">', "typeof", "property"))
    assert prices(html) == [("48.00", "", "")]


def test_each_syntax_fills_the_gaps_of_the_one_before():
    head = product() + tags(product__availability="oos", product__condition="refurbished", product__brand="Other")
    html = page(head, microdata(f'<meta itemprop="gtin13" content="{BARCODES[0]}">'))
    assert offers(html, "price_source", "brand", "gtin", "availability", "condition") == [
        ("json_ld", "Faro", f"0{BARCODES[0]}", "out_of_stock", "refurbished")
    ]


def test_open_graph_alone_makes_an_offer():
    head = tags(og__title="Kettle", product__retailer_item_id="K1", product__price__amount="$1.299.990")
    assert offers(page(head), "sku", "price", "currency", "doubts", currency="CLP") == [("K1", "1299990", "CLP", "")]


def test_syntaxes_that_disagree_give_a_doubt():
    assert prices(page(product() + tags(product__price__amount="52.00"))) == [("48.00", "", "sources_disagree")]


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("", "cp1252", "Té “Limón”"),
        ("iso-8859-1", "cp1252", "Té “Limón”"),
        ("", "utf-8", "Té “Limón”"),
        ("x-sjis", "shift_jis", "急須"),
        ("windows-874", "cp874", "กาต้มน้ำ"),
        ("ks_c_5601-1987", "cp949", "주전자"),
        ("iso-8859-15", "iso-8859-15", "Œuf 5 €"),
        ("windows-1251", "cp1251", "Чайник"),
        ("shift_jis", "shift_jis", "電気ケトル"),
        ("", "utf-16", "Чайник"),
        ("rot13", "cp1252", "Limón"),
    ],
)
def test_encodings(declared, encoding, name):
    block = f'{{"@type":"Product","name":"{name}","offers":{{"price":5}}}}'
    assert offers(page(f'<meta charset="{declared}">{script(block)}').encode(encoding), "title") == [(name,)]


@pytest.mark.parametrize(
    ("header", "encoding", "meta"), [("utf-8", "utf-8", "iso-8859-1"), ("latin1", "cp1252", "utf-8")]
)
def test_the_headers_encoding_outranks_the_pages(header, encoding, meta):
    body = page(f'<meta charset="{meta}">' + product(name="NAME")).replace("NAME", "Té Limón").encode(encoding)
    assert read_page(body, URL, PageHints(), f"text/html; charset={header}").listings[0].title == "Té Limón"


def test_a_stray_byte_does_not_garble_the_rest_of_the_page():
    body = page('<meta charset="utf-8">' + product(name="NAME")).replace("NAME", "Té Limón").encode() + b"\xc3"
    assert offers(body, "title") == [("Té Limón",)]


def test_text_is_made_plain():
    html = page(product(name="Sal\t&amp;amp; Lim&oacute;n", description="<p>One</p><p>two\u0000</p>", mpn="N/A"))
    assert offers(html, "title", "description", "mpn") == [("Sal & Limón", "One two", "")]


def test_an_offer_that_a_theme_left_outside_its_product_is_still_its_offer():
    offer = '<p itemscope itemtype="https://schema.org/Offer"><meta itemprop="price" content="48"></p>'
    assert offers(page(body=microdata("") + offer), "brand", "price") == [("Faro", "48.00")]


def test_a_variant_whose_offer_is_only_a_link_leaves_the_products_own_offer():
    assert prices(page(product(hasVariant=[{"sku": "K2", "offers": "/offers/2"}]))) == [("48.00", "", "")]
