"""Count the true pairs among the first opportunities of a real market, with one shop as a supplier without barcodes.

Usage: python -m benchmarks.trusted_opportunities FOLDER SUPPLIER... [--merchant SHOP] [--share 0.65] [--show]

FOLDER is a whole market (see labelled_sets.py), and its first night is used. The supplier sends a price list with its
titles and brands, at `--share` of its shelf prices. The merchant and the rivals keep their barcodes, unless `--bare`
hides the rivals' too. The real jobs run. A pair is true only if the hidden barcodes are equal: a product with two
barcodes counts as wrong.
"""

import argparse
import csv
import tempfile
import tomllib
from collections import Counter
from decimal import Decimal
from pathlib import Path

from benchmarks.labelled_sets import read_rows
from pricedawn.jobs.buying.stored_opportunities import open_opportunities
from pricedawn.jobs.catalog.loading import load_catalog
from pricedawn.jobs.matching.all_sites import match_all
from pricedawn.jobs.sites import load_sites
from pricedawn.local.workspace import open_workspace
from pricedawn.model.gtin import Gtin
from pricedawn.model.offer import Availability, Offer, PriceSource
from pricedawn.store.tables.offers import OFFERS

FIRST = 50
_VAT = Decimal("0.21")
_OUR_COST = Decimal("0.7")  # of our price without VAT


def first_night(folder):
    prices = {row["id"]: row["price"] for row in read_rows(folder / "prices.csv.gz") if row["night"] == "0"}
    listings = read_rows(folder / "listings.csv.gz")
    return [row | {"price": Decimal(prices[row["id"]])} for row in listings if Decimal(prices.get(row["id"]) or 0)]


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def open_market(home, listings, *, merchant, supplier, currency, share, bare):
    """Make a working folder whose store holds the rivals' offers, as after a night."""
    rivals = sorted({row["shop"] for row in listings} - {merchant, supplier})
    sites = "\n".join(f'{rival} = "https://{rival}.example"' for rival in rivals)
    (home / "pricedawn.toml").write_text(
        f'[shop]\nname = "{merchant}"\ncatalog = "catalog.csv"\ncurrency = "{currency}"\nvat = {_VAT}\n'
        f'timezone = "UTC"\n[bot]\nname = "ShopBot"\ninfo_url = "https://{merchant}.example/bot"\n'
        f'[sites]\n{sites}\n{supplier} = {{ price_list = "list.csv", prices_include_vat = true }}\n'
    )
    ours = [
        (
            row["id"],
            row["title"],
            row["brand"],
            row["gtin"],
            row["price"],
            f"{row['price'] / (1 + _VAT) * _OUR_COST:.2f}",
        )
        for row in listings
        if row["shop"] == merchant
    ]
    write_table(home / "catalog.csv", ("sku", "title", "brand", "gtin", "price", "cost"), ours)
    supplied = [
        (row["id"], row["title"], row["brand"], f"{row['price'] * share:.2f}")
        for row in listings
        if row["shop"] == supplier
    ]
    write_table(home / "list.csv", ("sku", "title", "brand", "price"), supplied)
    context = open_workspace(home)
    keys = {site.name: site.key for site in load_sites(context)}
    offers = [
        Offer(
            site=keys[row["shop"]],
            external_id=row["id"],
            url=f"https://{row['shop']}.example/{row['id']}",
            title=row["title"],
            brand=row["brand"] or None,
            gtin=None if bare else Gtin(row["gtin"]),
            price=row["price"],
            currency=currency,
            availability=Availability.IN_STOCK,
            price_source=PriceSource.JSON_LD,
            seen_at=context.clock.now(),
            first_seen=context.today,
            page=row["id"],
        )
        for row in listings
        if row["shop"] in rivals
    ]
    context.store.put(OFFERS, offers)
    return context


def report(found, listings, *, merchant, show):
    barcodes = {row["id"]: row["gtin"] for row in listings}
    our_barcodes = {row["gtin"] for row in listings if row["shop"] == merchant}

    def is_true(row):
        return barcodes[row.supplier_sku] == barcodes[row.pairing.other.id]

    rows = [row for row in found.rows if row.settled]
    by_section = {"first": rows, **{name: [row for row in rows if row.section == name] for name in ("add", "save")}}
    counts = Counter()
    for name, some in by_section.items():
        counts[name] = sum(map(is_true, some[:FIRST]))
    print(f"  true among the first {len(rows[:FIRST])}: {counts['first']}")
    for name in ("add", "save"):
        some = by_section[name]
        print(
            f"  {name}: {counts[name]} of the first {len(some[:FIRST])}, {sum(map(is_true, some))} of all {len(some)}"
        )
    sold = [row for row in by_section["add"] if barcodes[row.supplier_sku] in our_barcodes]
    print(f"  to add, but we sell it: {len(sold)}; pairs for review: {len(found.questions)}", flush=True)
    if show:
        for row in rows[:FIRST]:
            if not is_true(row):
                print(f"    wrong: {row.pairing.supplied.title} | {row.pairing.other.title}")
        for row in sold:
            print(f"    ours: {row.pairing.supplied.title} | {row.pairing.other.title}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suppliers", nargs="+")
    parser.add_argument("--merchant")
    parser.add_argument("--share", type=Decimal, default=Decimal("0.65"))
    parser.add_argument("--bare", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the wrong rows")
    arguments = parser.parse_args()
    about = tomllib.loads((arguments.folder / "market.toml").read_text("utf-8"))
    merchant = arguments.merchant or about["merchant"]
    listings = first_night(arguments.folder)
    for supplier in arguments.suppliers:
        print(f"{arguments.folder.name}: {supplier} supplies {merchant}")
        with tempfile.TemporaryDirectory() as home:
            context = open_market(
                Path(home),
                listings,
                merchant=merchant,
                supplier=supplier,
                currency=about["currency"],
                share=arguments.share,
                bare=arguments.bare,
            )
            catalog = load_catalog(context)
            match_all(context, catalog.products, skip_rerank=True)
            report(open_opportunities(context, catalog), listings, merchant=merchant, show=arguments.show)
            context.store.close()


if __name__ == "__main__":
    main()
