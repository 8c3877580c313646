"""The grammar of promotions, on a product that costs 1000."""

from decimal import Decimal

import pytest

from pricedawn.model.offer import Listing
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.hints import may_offer_less
from pricedawn.text.promotions.terms import with_promotions
from pricedawn.text.promotions.titles import promotion_in_title

PRODUCT = Listing(url="", price=Decimal(1000), currency="CLP")


def outcome(promotion):
    listing = with_promotions(PRODUCT, [promotion] if promotion else [])
    if listing.promotion_notes:
        return "note"
    return " ".join(f"{other.kind} {other.min_quantity} {other.price:.0f}" for other in listing.other_prices)


WORDINGS = {
    "quantity 2 500": """
        2x1; 2 X 1; 2×1; ¡2x1!; Promo 2x1; Oferta: 2 por 1; Lleva 2 paga 1; Llevá 2, pagá 1; Dos por uno;
        Buy one get one free; Buy 1, Get 1 FREE; BOGO; BOGOF; 2 for 1; Leve 2 pague 1; Pague 1 leve 2;
        Compre 1 leve 2; Compre 1 ganhe 1; 2da unidad gratis; Segunda unidad de regalo; 1+1 gratis;
        Compra 1 y llévate otro gratis; 2x1 combinable; Dos al precio de uno; La segunda unidad es gratis;
        Na compra de 1, ganhe outro; Compra una y te regalamos la segunda""",
    "quantity 3 667": """
        3x2; Lleva 3 y paga 2; Lleve 3 pague 2; Llévate 3 y paga solo 2; 3 for 2; 3 for the price of 2;
        Buy 2 get 1 free; Buy two, get one free; Leve 3, pague 2; Pague 2 e leve 3; 2+1 gratis; 3ª unidad gratis;
        La tercera gratis; 3 unidades al precio de 2; 3 por $2.000; Any 3 for $2,000; 3x2 en toda la tienda;
        B2G1 free; Tres por dos; 3X2 Combinalo como quieras""",
    "quantity 2 650": """
        2do al 70%; 2da al 70%; 2ª unidad -70%; 2.ª ud. al -70 %; 2° unidad 70% dcto; -70% en la 2ª unidad;
        Segunda unidad con 70% de descuento; 70% de descuento en la segunda unidad; 70% OFF 2da unidad; 2º al 70%;
        70% off the second item; 2nd item 70% off; Buy one, get one 70% off; 70% de desconto na 2ª unidade;
        Segunda unidade com 70% de desconto; $650 c/u llevando 2; Llevando 2: $650; Llevando 2 $1.300; 2 x $1.300;
        Lleva 2 por $1.300; 2 unidades por $1.300; Comprando 2, la unidad sale a $650; 2 for $1,300; 2/$1,300;
        Buy 2 for $650 each; Leve 2 por $1.300; 2ª unidad a $300; Llevando 2, 35% off; Buy 2, save 35%""",
    "quantity 2 750": """
        2ª unidad a mitad de precio; Buy one get one half price; BOGO 50% off; Second one half price;
        Segunda unidade pela metade do preço; 50% en la 2da unidad""",
    "quantity 6 900": """
        Desde 6 unidades $900; $900 a partir de 6 unidades; Precio por mayor (desde 6 un.) $900; 6 o más: $900 c/u;
        Buy 6 or more for $900 each; 6+ units $900; A partir de 6 unidades $900 cada; 10% off when you buy 6;
        Acima de 5 unidades: $900; 10% de descuento comprando 6 o más""",
    "card 1 850": """
        $850 con tarjeta Faro; Precio Tarjeta Faro $850; 15% off con tarjeta Faro; Tarjeta Faro 15%;
        15% de descuento pagando con Visa; Save 15% with your Faro card; $850 with our card; $850 no cartão Faro;
        Ahorra $150 con tu tarjeta Faro""",
    "member 1 850": """
        Precio socio $850; $850 para socios; Member price: $850; Members save 15%; Clubcard price $850;
        Subscribe & Save 15%; Preço clube $850; 15% dto. socios; Suscríbete y ahorra 15%; $850 en la app""",
    "coupon 1 850": """
        $850 con el código SOL15; 15% de descuento con el cupón SOL15; Use code SUN for 15% off;
        Extra 15% off with code SUN15; $150 off with coupon; Save $150 with code SUN; 15% OFF com o cupom SOL;
        Cupón -15%; 15% off. Code: SUN""",
    "payment 1 850": """
        Pagando con Bizum $850;
        Precio transferencia $850; $850 en efectivo; 15% OFF pagando con transferencia; $850 no Pix;
        15% de desconto no boleto; $850 à vista (15% de desconto); Cash price $850; $850 con tarjeta de débito;
        15% de descuento pagando con Transferencia o depósito; Precio con descuento por transferencia $850""",
    "quantity 4 750": "Lleva 4 unidades iguales y paga 3; Buy 3 selected items, get 1 free; Leve 4 iguais pague 3",
    "coupon 1 700": "Subscribe and save 30% w/ code SUN; 30% off para socios, código SOL",
    "quantity 3 833": "Buy 3, get the cheapest half price; Lleva 3 y el más barato a mitad de precio",
    "quantity 4 900": "$900 c/u por 4 unidades",
    "member 1 800": "Preço para membros $800; Precio VIP $800; Precio cliente frecuente $800",
    "payment 1 900": "$900 if you pay cash; $900 em dinheiro; 10% cash discount",
    "card 2 500": "2x1 con tarjeta Faro",
    "note": """
        2x1 acumula; 3x2 los martes; 20% off con tarjeta Faro, tope $5.000; 10% off your first order with code HI;
        Precio mayorista $800; Buy 2, get 1 free mug; 2da unidad al 30% de su precio; 2x1 | 15% con tarjeta;
        $100 off orders over $2,000 with code SUN; Precio incluye 20% de descuento con tarjeta""",
    "": """
        Hasta 2x1; Hasta 2do al 50% en vinos; Up to 50% off with code SUN; Até 30% de desconto no Pix; 2x1 l; 4x4;
        2x3; 3x2 m; 3x2x1; 12x1; Tracción 4x2; 2 x 1,5 kg; 2 x 1/4"; Pack 2x1; 6 cuotas de $400; 3 x $400;
        3x $334 sin interés; 2x de $500 sem juros; 4 interest-free payments of $250; $400/mo with our card;
        15% de descuento; -20%; Save $100; 100% algodón; 3% de recargo con tarjeta; $900 sin tarjeta;
        Non-member price $900; Free 2nd day delivery; Envío gratis con tarjeta desde $900;
        Sign up and get 10% off with code HI; Members earn $400 in rewards; 20% en segunda mano;
        Pack de 6 por $5.000; 2 x $2.500; €850 con tarjeta; Tarjeta de regalo $500; 2 en 1;
        Instalación $800 con tarjeta; Cargo de $600 por pago en efectivo; Entrada de $600 no Pix;
        Deposit of $600 by bank transfer; Hazte socio por $900; La segunda mitad es de algodón;
        Compra 2 y participa por $900""",
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [(text.strip(), expected) for expected, texts in WORDINGS.items() for text in texts.split(";")],
)
def test_wording_gives_its_price_for_one_unit(text, expected):
    assert outcome(read_promotion(text, "CLP")) == expected
    assert may_offer_less(text) or not expected


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Leche Nube 1 L 2x1", "quantity 2 500"),
        ("2x1 Leche Nube 1 L", "quantity 2 500"),
        ("OFERTA 3x2 Champú Nube", "quantity 3 667"),
        ("Champú Nube (lleva 3 paga 2)", "quantity 3 667"),
        ("Leche Nube 1 L - 2da unidad al 70%", "quantity 2 650"),
        ("Yogur Nube 2 x $1.500", "quantity 2 750"),
        ("Nube Socks - Buy One Get One Free", "quantity 2 500"),
        ("Sabonete Nube Leve 3 Pague 2", "note"),
        ("Papel Nube 12 unidades leve 12 pague 11", ""),
        ("Leve 4 pague 3 Papel Nube 4 rolos", "note"),
        ("Papel Nube - Leve 12 Pague 11", "note"),
        ("Oferta Papel Nube 4 rollos lleva 4 paga 3", "note"),
        ("Leche Nube 2 L 2x1", "quantity 2 500"),
        ("Promo pack 2x1 champú Nube 400 ml", ""),
        ("Oferta gazpacho Nube 2x1 l", ""),
        ("Lona Nube - 3x2", ""),
        ("Placa 4x2 branca", ""),
        ("2x1 HDMI switch", ""),
        ("Tarjeta prepago Nube $900", ""),
        ("Chocolate Club 70%", ""),
    ],
)
def test_a_title_offers_a_promotion_only_where_it_is_no_size_or_pack(title, expected):
    assert outcome(promotion_in_title(title, "CLP")) == expected
