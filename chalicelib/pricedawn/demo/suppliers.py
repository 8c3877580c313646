"""The invented merchant's two suppliers, and what its customers search for."""

import csv
import io

from pricedawn.demo.market import Good, Shop, Tag, all_goods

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
_SOLD_OUT, _DEARER = 4, 12


def _unit_cost(good: Good) -> float:
    return good.cost * _BARGAINS.get(good.number, 1.02)


class _Wholesaler(Shop):
    """A site with net prices in pesos."""

    def goods(self) -> list[Good]:
        return [good for good in all_goods() if good.category in ("Perfumes", "Electro")]

    def tag(self, good: Good, nights_ago: int) -> Tag:
        return Tag(int(round(_unit_cost(good), -1)), None, in_stock=good.number != _SOLD_OUT or nights_ago > 7)


WHOLESALER = _Wholesaler(key="andes", name="Distribuidora Andes", colour="#455a64", path="/mayorista/{}")


def price_list(nights_ago: int) -> bytes:
    """An importer's, by the case and in dollars."""
    file = io.StringIO()
    writer = csv.writer(file, delimiter=";")
    writer.writerow(("Código", "Producto", "Marca", "EAN", "Unidades por caja", "Precio por caja"))
    for good in all_goods():
        if good.category in ("Rostro", "Solares"):
            rise = 1.18 if good.number == _DEARER and nights_ago < 3 else 1
            dollars = f"{12 * _unit_cost(good) * rise / _LANDED_PESOS_A_DOLLAR:.2f}".replace(".", ",")
            writer.writerow((f"PA{good.number:04}", good.name, good.brand, good.gtin, 12, dollars))
    return file.getvalue().encode()
