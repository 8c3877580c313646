"""Promotions and shipping, as pages show them and as markup states them."""

from decimal import Decimal

import pytest

from pricedawn.model.other_prices import Shipping
from tests.support.pages import BUY, cards, page, product, reading, shop_window

PRICE = '<p class="price">€48.00</p>'


def summary(html, **hints):
    """The first listing's price, doubts, other prices and notes."""
    listing = reading(html, **hints).listings[0]
    others = [f"{other.kind} {other.min_quantity} {other.price}" for other in listing.other_prices]
    notes = ["note" for _ in listing.promotion_notes]
    return ", ".join([str(listing.price), *(["doubted"] if listing.doubts else []), *others, *notes])


def marked_up(price):
    return product({"price": price, "priceCurrency": "EUR"}) if price else ""


@pytest.mark.parametrize("markup", ["48.00", None])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<span>3x2</span>{PRICE}", "quantity 3 32.00"),
        (f"<div><span>Nuevo</span><span>2x1</span><span>Envío gratis</span></div>{PRICE}", "quantity 2 24.00"),
        (f"{PRICE}<div><div>2ª unidad</div><div>-50%</div></div>", "quantity 2 36.00"),
        (f"{PRICE}<p>Lleva <b>3</b> paga <b>2</b></p>", "quantity 3 32.00"),
        (f"{PRICE}<p><span>2 x</span><span>€80.00</span></p>", "quantity 2 40.00"),
        (f'{PRICE}<p class="price">3 for €120</p>', "quantity 3 40.00"),
        (f"{PRICE}<p>2 por €80.00 (€40.00 c/u)</p>", "quantity 2 40.00"),
        (f"{PRICE}<p>Pay €40.00 with Faro Card</p>", "card 1 40.00"),
        ("<p><b class='price'>€48.00</b><i>Save 10% on 4+</i></p>", "quantity 4 43.20"),
        (f"{PRICE}<p>Llevando 2: 25% off</p>", "quantity 2 36.00"),
        (f'{PRICE}<a href="/promos">2x1</a>', "quantity 2 24.00"),
        (f"{PRICE}<p><b>10% de descuento</b> pagando con transferencia</p>", "payment 1 43.20"),
        (f"{PRICE}<p>Pagando con transferencia, 10% de descuento</p>", "payment 1 43.20"),
        (f"{PRICE}<p><b>€43.20</b> no Pix (10% de desconto)</p><p>ou 3x de €16.00 sem juros</p>", "payment 1 43.20"),
        (f"{PRICE}<p>Save <b>€8</b> with code SUN</p>", "coupon 1 40.00"),
        ('<p class="price">€48.00 o €44.00 con transferencia</p>', "payment 1 44.00"),
        (f"{PRICE}<p>2x1 <small>con tarjeta Faro</small></p>", "card 2 24.00"),
        (f"{PRICE}<div><span>2x1</span><span>25% con tarjeta Faro</span></div>", "quantity 2 24.00, card 1 36.00"),
        (
            f"{PRICE}<ul><li>Desde 3 unidades €45.00</li><li>Desde 6 unidades €42.00</li></ul>",
            "quantity 6 42.00, quantity 3 45.00",
        ),
        (
            f"{PRICE}<table><tr><td>3+ units</td><td>€45.00</td></tr><tr><td>6+ units</td><td>€42.00</td></tr></table>",
            "quantity 6 42.00, quantity 3 45.00",
        ),
        (f"{PRICE}<p><b>2x1</b> acumula</p>", "note"),
        (f"{PRICE}<p>20% off con tarjeta Faro los martes</p>", "note"),
    ],
)
def test_a_promotion_beside_the_price_is_kept_and_leaves_it_undoubted(html, expected, markup):
    assert summary(page(marked_up(markup), shop_window(html))) == f"48.00, {expected}"


@pytest.mark.parametrize("markup", ["40.00", "48.00", None])
@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Precio socio <b>€40.00</b></p><p>Precio normal <b>€48.00</b></p>", "member 1"),
        ("<p>Member price: €40.00</p><p>Non-member price: €48.00</p>", "member 1"),
        ("<p>Precio tarjeta Faro</p><p>€40.00</p><p>Precio internet</p><p>€48.00</p>", "card 1"),
        (
            "<div><div>Normal</div><div>€60.00</div></div><div><div>Internet</div><div class='price'>€48.00</div></div>"
            "<div><div>Tarjeta Faro</div><div class='price'>€40.00</div></div>",
            "card 1",
        ),
        ("<p><b>€40.00</b><i>Transferencia</i></p><p><b>€48.00</b><i>Otros medios</i></p>", "payment 1"),
        ("<dl><dt>Precio efectivo</dt><dd>€40.00</dd><dt>Precio normal</dt><dd>€48.00</dd></dl>", "payment 1"),
        ("<p class='price'>€40.00 no Pix</p><p class='price'>€48.00 no cartão de crédito</p>", "payment 1"),
        ("<p class='price'>€40.00</p><p>Transferencia: €40.00</p><p>Otros medios de pago: €48.00</p>", "payment 1"),
        (f"<p><span>€</span><span>40</span><sup>00</sup> con el código SOL</p>{PRICE}", "coupon 1"),
        (f"<div><p>Llevando 3</p><p>€40.00 c/u</p></div>{PRICE}", "quantity 3"),
    ],
)
def test_the_price_for_everyone_stands_whichever_the_markup_holds(html, expected, markup):
    assert summary(page(marked_up(markup), shop_window(html))) == f"48.00, {expected} 40.00"


def test_markup_that_holds_the_sum_of_a_promotion_gives_way_to_the_shown_price():
    assert summary(page(marked_up("24.00"), shop_window(f"<b>2x1</b>{PRICE}"))) == "48.00, quantity 2 24.00"


@pytest.mark.parametrize(
    "html",
    [
        "<p class='price'>€48.00 con tarjeta Faro</p><p>Antes €60.00</p>",
        "<p class='price'>€48.00 con tarjeta Faro</p><p class='old-price'>€60.00</p>",
        "<p class='price'>€48.00 con tarjeta Faro</p><s>€60.00</s>",
        "<p class='price'>€48.00 con tarjeta Faro</p><p class='price'>€55.00</p><p class='price'>€60.00</p>",
        "<p>De €60.00</p><p class='price'>Por €48.00 no Pix</p>",
        f"<span>2x1</span>{PRICE}<s>€96.00</s>",
        f"<s>€60.00</s>{PRICE}<p>20% OFF no Pix</p>",
    ],
)
@pytest.mark.parametrize("markup", ["48.00", None])
def test_a_conditional_price_stays_doubted_where_the_one_for_everyone_is_unclear(html, markup):
    assert "doubted" in summary(page(marked_up(markup), shop_window(html)))


@pytest.mark.parametrize(
    "html",
    [
        '<a href="/vinos">2x1 en vinos</a>',
        '<div class="banner">3x2 en juguetes</div>',
        "<p><span>Hasta</span> <b>2x1</b></p>",
        "<p hidden>2x1</p>",
        '<div class="related"><span>2x1</span></div>',
        "<select><option>3x2</option></select>",
        "<ul><li>2x1</li><li>3x2</li></ul>",
        "<p><b>Medida</b> <span>3x2</span></p>",
        "<table><tr><td>Cabina</td><td>4x2</td></tr></table>",
        "<p><b>2x1</b> m</p>",
        "<p>3 x €16.00</p>",
        "<p>Join the club for €30.00</p>",
        "<p>Club membership €20.00</p>",
        "<p>Anticipo <b>€30.00</b> por transferencia</p>",
        "<p>Devolución de €30.00 con tarjeta</p>",
        "<p>Con tarjeta de 64 GB €30.00</p>",
        "<p>Buy 2 filters for €60.00</p>",
        "<p>Promoción finalizada: 2x1</p>",
        "<p>Excluded from 3 for 2 offer</p>",
        "<p>3 cuotas de <b>€16.00</b> con tarjeta Faro</p>",
        "<p>€24.00 / kg con tarjeta</p>",
        "<p>Envío €20.00 para socios</p>",
        "<div><span>-20%</span><span>Tarjeta Faro</span></div>",
        f"{BUY}<h2>Related products</h2><p>2x1</p>",
        cards().replace("Mug 5</a>", "Mug 5</a><span>2x1</span>"),
    ],
)
def test_banners_sizes_instalments_and_other_products_give_no_promotion(html):
    assert summary(page(product(), shop_window(PRICE + html))).replace(", doubted", "") == "48.00"


@pytest.mark.parametrize(
    ("above", "expected"),
    [("<span>2x1</span>", "48.00, quantity 2 24.00"), ("<p>10% off with code SUN</p>", "48.00")],
)
def test_above_the_heading_only_a_badge_is_the_products(above, expected):
    assert summary(page(product(), f"<main>{above}<h1>Kettle</h1>{PRICE}{BUY}</main>")) == expected


def test_a_promotion_is_not_given_to_a_variant_with_another_price():
    head = product([{"sku": "S", "price": 48, "priceCurrency": "EUR"}, {"sku": "L", "price": 70}])
    listings = reading(page(head, shop_window(f"<b>2x1</b>{PRICE}"))).listings
    assert [len(listing.other_prices) for listing in listings] == [1, 0]


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"validForMemberTier": {"@id": "https://shop.example/#gold"}}, "48.00, member 1 40.00"),
        ({"eligibleQuantity": {"minValue": 6}}, "48.00, quantity 6 40.00"),
        ({"name": "Precio con tarjeta Faro"}, "48.00, card 1 40.00"),
        ({"name": "Precio transferencia"}, "48.00, payment 1 40.00"),
        ({"billingDuration": 12}, "48.00"),
        ({"referenceQuantity": {"value": 1, "unitCode": "KGM"}, "validForMemberTier": "Club"}, "48.00"),
        ({"eligibleQuantity": {"minValue": 6}, "valueAddedTaxIncluded": False}, "48.00"),
        ({"eligibleQuantity": {"minValue": 6}, "priceCurrency": "USD"}, "48.00"),
    ],
)
@pytest.mark.parametrize("is_an_offer", [False, True])
def test_markup_gives_other_prices(facts, expected, is_an_offer):
    plain = {"price": "48.00", "priceCurrency": "EUR"}
    other = {"price": "40.00", "priceCurrency": "EUR", **facts}
    offers = [plain, other] if is_an_offer else {**plain, "priceSpecification": other}
    assert summary(page(product(offers))) == expected


def rate(value, country=None, currency="EUR", region=None, **facts):
    details = {"shippingRate": {"value": value, "currency": currency}, **facts}
    if country:
        details["shippingDestination"] = {"addressCountry": country, "addressRegion": region}
    return details


@pytest.mark.parametrize(
    ("details", "note", "cost", "free_from"),
    [
        (rate("3.99", "ES"), "", "3.99", None),
        (rate(0), "", "0", None),
        ([rate(9, "FR"), rate(7, "ESP"), rate(4, "ES"), rate(2, "ES", region="MD")], "", "4", None),
        (rate(4, "ES", freeShippingThreshold={"value": 60}), "", "4", "60"),
        ({"shippingRate": rate(4, freeShippingThreshold={"value": 60})}, "", "4", "60"),
        (rate(0, "ES", freeShippingThreshold={"value": 30}), "", "0", "30"),
        (rate(4, "ES"), "Envío gratis desde 60 €", "4", "60"),
        (rate(4, "ES"), "Envío gratis para socios desde 60 €", "4", None),
        (rate(0, "ES"), "Envío gratis desde 60 €", None, None),
        (rate(0, "ES", freeShippingThreshold={"value": 60}), "", None, None),
        (rate(4, "FR"), "", None, None),
        (rate(4, "ES", "USD"), "", None, None),
        (rate(4, "ES", region="MD"), "", None, None),
        (rate(4, "ES", doesNotShip=True), "", None, None),
        (rate("ask us", "ES"), "", None, None),
    ],
)
def test_shipping_is_the_markups_rate_for_our_country(details, note, cost, free_from):
    head = product({"price": "48.00", "priceCurrency": "EUR", "shippingDetails": details})
    (listing,) = reading(page(head, f"<h1>Kettle</h1>{PRICE}<p>{note}</p>"), country="ES").listings
    assert listing.shipping == (cost and Shipping(cost=Decimal(cost), free_from=free_from and Decimal(free_from)))
