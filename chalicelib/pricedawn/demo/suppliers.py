"""The invented merchant's two suppliers, and what its customers search for."""

import csv
import io

from pricedawn.demo.market import Good, Shop, Tag, all_goods, our_goods

PRICE_LIST = "pacifico.csv"
TRENDS = """Categoría: Belleza y cuidado personal

TOP
perfume mujer,100
serum retinol,84
protector solar,71
bruma noche,52
casa lila citrico de pica,40
nevadia niacinamida,33

RISING
ventisca difusor de rizos,Aumento puntual
serum retinol nevadia,+350%
"""

_LANDED_PESOS_A_DOLLAR = 950 * 1.05 * 1.06  # with the freight and the duty of the demo's settings
_BARGAINS = {2: 0.78, 6: 0.74, 15: 0.8, 16: 0.85, 25: 0.9}  # by good, the supplier's price over our cost
_WHOLESALERS_CATEGORIES = ("Perfumes", "Electro")
_SOLD_OUT, _DEARER = 4, 12


def _unit_cost(good: Good) -> float:
    return good.cost * _BARGAINS.get(good.number, 1.02)


class _Wholesaler(Shop):
    """A site with net prices in pesos."""

    def goods(self) -> list[Good]:
        return [good for good in all_goods() if good.category in _WHOLESALERS_CATEGORIES]

    def tag(self, good: Good, nights_ago: int) -> Tag:
        return Tag(int(round(_unit_cost(good), -1)), None, in_stock=good.number != _SOLD_OUT or nights_ago > 7)


WHOLESALER = _Wholesaler(key="andes", name="Distribuidora Andes", colour="#455a64", path="/mayorista/{}")


def usual_purchase(good: Good) -> tuple[str, int | None]:
    """Give whom the merchant buys a good from, and how many at a time, as its catalogue has them."""
    if good.category in _WHOLESALERS_CATEGORIES:
        return WHOLESALER.key, 24 if good.category == "Perfumes" else None
    if good.category in ("Rostro", "Solares"):
        return "pacifico", 48 if good.category == "Solares" else 24
    return ("Laboratorio Raíz Viva", 60) if good.category == "Cabello" else ("", None)


def price_list(nights_ago: int) -> bytes:
    """An importer's, by the case and in dollars, with headings between rows. The wholesaler has its perfumes too."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";")
    terms = ("Unidades por caja", "Precio por caja", "Descuento", "Desde 4 cajas", "Pedido mínimo", "Plazo de entrega")
    writer.writerow(("Código", "Producto", "Marca", "EAN", *terms, "Stock"))
    for category in ("Perfumes", "Rostro", "Solares"):
        writer.writerow((category.upper(),))
        for good in all_goods():
            if good.category == category and (category != "Perfumes" or good in our_goods()):
                names = (f"PA{good.number:04}", good.name, good.brand, good.gtin)
                writer.writerow((*names, *_importers_terms(good, nights_ago), "disponible"))
    return file.getvalue().encode()


def _importers_terms(good: Good, nights_ago: int) -> tuple[object, ...]:
    """Give the cells from the units in a case to the lead time."""
    if good.category == "Perfumes":  # dearer than we pay, unless four cases are ordered
        case = 6 * good.cost * 1.06
        return 6, _dollars(case), "", _dollars(case * 0.85), "2 cajas", "10 días"
    rise = 1.18 if good.number == _DEARER and nights_ago < 3 else 1
    case = 12 * _unit_cost(good) * rise
    if good.category == "Solares":
        return 12, _dollars(case / 0.9), "10%", "", "", "5 días"
    return 12, _dollars(case), "", "", "", "48 h"


def _dollars(landed_pesos: float) -> str:
    return f"{landed_pesos / _LANDED_PESOS_A_DOLLAR:.2f}".replace(".", ",")
