"""Notes and options around a price that change what it is the price of, and those that don't."""

import pytest

from tests.extract.test_misleading_pages import CONDITIONAL, NET, price, window
from tests.support.pages import BUY, offers, page, prices, product, shop_window

SURE = [("48.00", "", "")]
PRICE = f"<p>{price('48.00')}</p>"


@pytest.mark.parametrize(
    "note",
    [
        "Precio válido solo con tarjeta Faro",
        "Solo pagando con tarjeta Faro",
        "*Precio con cupón VERANO20",
        "Aplicando el cupón VERANO20",
        "Price after coupon",
        "Precio incluye 20% de descuento pagando con tarjeta Faro",
    ],
)
def test_a_lone_price_is_doubted_when_the_note_under_it_states_a_condition(note):
    assert prices(window(f"{PRICE}<p>{note}</p>")) == CONDITIONAL


@pytest.mark.parametrize(
    "note",
    [
        "Con tarjeta en 6 cuotas sin interés",
        "Pagando con transferencia, 5% de descuento",
        "Con tarjeta Faro, envío gratis",
        "Precio válido con tarjeta y todo medio de pago",
        "Precio incluye IVA. Paga con tarjeta",
        "Precio con tarjeta:",
        "Aceptamos tarjetas",
    ],
)
def test_a_note_that_offers_something_more_raises_no_doubt(note):
    assert prices(window(f"{PRICE}<p>{note}</p>")) == SURE


def test_a_label_over_the_price_counts_beside_a_struck_one():
    html = window(f"<p>Precio con cupón</p>{PRICE}<p>Normal <del>{price('60.00')}</del></p>")
    assert offers(html, "price", "doubts") != [("48.00", "")]


def test_a_requirement_counts_whatever_it_names():
    html = window(f"<p>Con Faro Pay {price('48.00')}</p><p>{price('60.00')}</p>")
    assert prices(html) == CONDITIONAL


@pytest.mark.parametrize(
    "inside",
    [
        f"<p>{price('48.00')} <small>+ 19% de IVA</small></p>",
        f"{PRICE}<p>El IVA se agrega al pagar</p>",
        f"<table><tr><th>Tamaño<th>Precio neto<tr><td>1 L<td>{price('48.00')}<tr><td>2 L<td>{price('70.00')}</table>",
    ],
)
def test_net_options_are_all_doubted(inside):
    head = product([{"sku": "S", "price": 48, "priceCurrency": "EUR"}, {"sku": "L", "price": 70}])
    assert offers(window(inside, head), "doubts") == [("conditional_price",)] * 2


@pytest.mark.parametrize(
    ("footer", "expected"),
    [
        ("Todos los precios son más IVA.", CONDITIONAL),
        ("All prices exclude VAT", CONDITIONAL),
        ("Precios sin IVA para Canarias", SURE),
        ("<a href='?net'>Ver precios sin IVA</a>", SURE),
        ("Los costos de envío no incluyen IVA", SURE),
    ],
)
def test_the_footer_may_say_that_prices_lack_tax(footer, expected):
    description = "<p>It boils water.</p>" * 60
    assert prices(page(product(), f"{shop_window(PRICE, description)}<footer><p>{footer}</p></footer>")) == expected


@pytest.mark.parametrize(("currency", "doubts"), [("EUR", "conditional_price"), ("USD", "")])
def test_for_a_merchant_in_the_united_states_only_dollars_are_net_as_a_rule(currency, doubts):
    head = product({"priceSpecification": {**NET["priceSpecification"], "priceCurrency": currency}})
    html = window(f'<p class="price">40.00 {currency}</p>', head)
    assert offers(html, "price", "doubts", country="US") == [("40.00", doubts)]


def test_a_price_under_a_link_to_a_like_product_is_not_sure():
    body = f"<h1>Kettle Faro</h1><p>Se nos acabó</p><div><a href='/p/2'><b>Kettle Sol</b></a>{PRICE}{BUY}</div>"
    assert ("48.00", "") not in offers(page(body=body), "price", "doubts")


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ("<select><option>40 cm<option selected>80 cm</select>", "Kettle - 80 cm"),
        ("<select><option>80 cm<option>40 cm</select>", "Kettle - 80 cm"),
        ("<select><option selected>80 cm - €48.00<option>40 cm - €20.00</select>", "Kettle - 80 cm"),
        ("<label><input type=radio>40 cm</label><label><input type=radio checked>80 cm</label>", "Kettle - 80 cm"),
        ("<button aria-pressed=true>80 cm</button><button>40 cm</button>", "Kettle - 80 cm"),
        ("<select><option>Choose a size<option>40 cm<option>80 cm</select>", "Kettle"),
        ("<select><option selected>1<option>2</select>", "Kettle"),
        ("<div class=related><select><option selected>80 cm</select></div>", "Kettle"),
    ],
)
def test_a_lone_offer_gains_the_size_that_the_page_has_chosen(options, title):
    assert offers(window(PRICE + options), "title") == [(title,)]


@pytest.mark.parametrize(("name", "title"), [("Kettle", "Kettle - 80 cm"), ("Kettle 80cm", "Kettle 80cm")])
def test_a_lone_offer_keeps_the_size_that_markup_gives(name, title):
    assert offers(window(PRICE, product(name=name, size="80 cm")), "title") == [(title,)]
