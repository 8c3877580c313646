from decimal import Decimal

from stdnum import ean

from pricedawn.model.offer import Availability, Offer, PriceSource
from tests.support.clock import START


def gtin(number):
    """A valid 14-digit barcode under 952, the prefix that GS1 keeps for examples."""
    body = f"0952{number:09d}"
    return body + ean.calc_check_digit(body)


def make_offer(site="lila", external_id="o1", price="10000", **fields):
    usual = {
        "url": f"https://lila.example/p/{external_id}",
        "title": "Bruma EDP 50 ml",
        "currency": "CLP",
        "availability": Availability.IN_STOCK,
        "price_source": PriceSource.JSON_LD,
        "seen_at": START,
        "first_seen": START.date(),
        "page": external_id,
    }
    return Offer(site=site, external_id=external_id, price=price and Decimal(price), **usual | fields)


def settings_text(sites='lila = "https://lila.example"', shop="", crawl="delay = 0", more=""):
    return (
        f'[shop]\nname = "Aurora"\ncatalog = "catalog.csv"\ncurrency = "CLP"\n{shop}\n'
        '[bot]\nname = "AuroraBot"\ninfo_url = "https://aurora.example/bot"\n'
        f"[crawl]\nallow_private_addresses = true\n{crawl}\n{more}\n[sites]\n{sites}\n"
    )
