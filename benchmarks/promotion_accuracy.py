"""Score the reading of real promotions, and list those that real pages give.

DATA holds `promotions/wording.jsonl`, with each text's labels, and folders of NAME.html.gz pages.
Every third text was set aside while the grammar was written, and is scored apart.

Usage: python benchmarks/promotion_accuracy.py DATA
"""

import argparse
import gzip
import html
import json
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

from pricedawn.extract.page import read_page
from pricedawn.model.offer import Listing
from pricedawn.model.reading import PageHints
from pricedawn.text.currencies import currency_of
from pricedawn.text.promotions.grammar import read_promotion
from pricedawn.text.promotions.terms import Form

URL = "https://shop.example/p/item"
PRICE = Decimal(600)  # of the product on which a share or a saving is tried
HALF_A_CENT = Decimal("0.005")  # prices are kept to the cent, so a third of 5.00 is 1.67
BUNDLE_SAVING = Decimal("1.25")  # a bundle is tried on a product that costs this many times its unit


def shown_beside_price(text: str, price: Decimal) -> Listing:
    """Read a page that shows the text under its product's price, in the text's own currency."""
    currency = currency_of(text, "USD")
    markup = json.dumps({"@type": "Product", "name": "Item", "sku": "I1", "offers": {"price": str(price)}})
    body = f'<h1>Item</h1><p class="price">{currency} {price}</p><p>{html.escape(text)}</p><button>Add to cart</button>'
    page = f'<html><head><script type="application/ld+json">{markup}</script></head><body>{body}</body></html>'
    return read_page(page.encode(), URL, PageHints(currency=currency)).listings[0]


def labelled_prices(case: dict[str, Any]) -> tuple[Decimal, Decimal | None]:
    """Give the price to try a text on, and the price for one unit that its labels then call for, if any."""
    if case.get("bundle_price"):
        unit_price = Decimal(str(case["bundle_price"])) / case["min_quantity"]
        return round(unit_price * BUNDLE_SAVING, 2), unit_price
    if not case["needs"] and (case["min_quantity"] or 1) == 1:
        return PRICE, None  # a plain discount is in the price already
    if case.get("unit_price_factor"):
        return PRICE, PRICE * Decimal(str(case["unit_price_factor"]))
    if case["kind"] == "amount_off":
        return PRICE, PRICE - Decimal(str(case["amount"]))
    return PRICE, None


def outcome(case: dict[str, Any]) -> str:
    """Say whether a text is read rightly, is missed, or is turned into a wrong price."""
    price, unit_price = labelled_prices(case)
    listing = shown_beside_price(case["text"], price)
    if listing.price != price:
        return "wrong price"
    for other in listing.other_prices:
        terms_agree = (other.kind, other.min_quantity) == (case["needs"] or "quantity", case["min_quantity"])
        if unit_price is None or not terms_agree or abs(other.price - unit_price) > max(price / 1000, HALF_A_CENT):
            return "wrong price"
    if unit_price:
        return "right" if listing.other_prices and not listing.doubts else "missed"
    return "right" if has_labelled_terms(case) else "missed"


def has_labelled_terms(case: dict[str, Any]) -> bool:
    """For a text that gives no price: whether the grammar finds its threshold or its condition, or else no offer."""
    promotion = read_promotion(case["text"], "USD")
    if case["kind"] == "free_shipping":
        if promotion is None or promotion.form is not Form.FREE_SHIPPING or promotion.needs != case["needs"]:
            return False
        threshold = float(promotion.amount.amount) if promotion.amount else None
        return bool(threshold == case.get("threshold"))
    if case["kind"] == "price_label":
        return bool((promotion and promotion.needs) == case["needs"])
    return promotion is None or not promotion.offers_less or case["kind"] not in ("none", "up_to", "instalments")


def score(name: str, cases: list[dict[str, Any]]) -> None:
    outcomes = [outcome(case) for case in cases]
    print(f"{len(cases)} texts {name}:", dict(Counter(outcomes)))
    for case, result in zip(cases, outcomes, strict=True):
        if result != "right":
            print(f"  {result}: {case['text']}")


def list_promotions_of_pages(data: Path) -> None:
    """Print every promotion that the saved pages give, for a person to check."""
    paths = sorted(data.glob("**/*.html*"))
    print(f"{len(paths)} pages give:")
    for path in paths:
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        found = set()
        for listing in read_page(body, URL, PageHints()).listings:
            found |= {f"{other.kind} {other.price} of {listing.price}: {other.label}" for other in listing.other_prices}
            found |= {f"note: {note}" for note in listing.promotion_notes}
        for promotion in sorted(found):
            print(f"  {path.relative_to(data)}: {promotion}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    lines = (data / "promotions/wording.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    score("in view", [case for number, case in enumerate(cases, 1) if number % 3])
    score("set aside", cases[2::3])
    list_promotions_of_pages(data)
