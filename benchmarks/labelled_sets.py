"""Read labelled markets.

A pair of shops is a folder with catalog.csv, offers.csv and the true pairs in gold.csv. A whole market is a folder with
market.toml, listings.csv.gz, prices.csv.gz and twins.csv, whose barcodes are the truth.
"""

import csv
import gzip
import tomllib
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from pricedawn.match.item import Item, without_shop_brand
from pricedawn.match.market import MarketItems, ShopItems
from pricedawn.model.gtin import Gtin

KeyPairs = set[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class LabelledMarket:
    name: str
    items: MarketItems
    true: KeyPairs  # by item keys, ours first
    either: KeyPairs = field(default_factory=set)  # products with two barcodes: neither right nor wrong


@dataclass(frozen=True)
class LabelledSet:
    name: str
    ours: list[Item]
    theirs: list[Item]
    true: KeyPairs

    def as_market(self) -> LabelledMarket:
        items = MarketItems(ours=self.ours, shops=[ShopItems(site="rival", items=self.theirs)])
        return LabelledMarket(name=self.name, items=items, true=self.true)


def read_labelled(folder: Path) -> LabelledMarket:
    """Read a whole market, or a pair of shops as a market."""
    if (folder / "market.toml").exists():
        return read_market(folder)
    return read_set(folder).as_market()


def read_sets(folder: Path) -> list[LabelledSet]:
    return [read_set(path) for path in sorted(folder.iterdir()) if (path / "gold.csv").exists()]


def read_set(folder: Path) -> LabelledSet:
    return LabelledSet(
        folder.name,
        _items(folder / "catalog.csv", "sku"),
        _items(folder / "offers.csv", "id"),
        {(row["catalog_id"], row["offer_id"]) for row in read_rows(folder / "gold.csv")},
    )


def read_market(folder: Path, hidden: list[str] | None = None) -> LabelledMarket:
    """Read a market's first night, with no barcodes at the `hidden` shops."""
    about = tomllib.loads((folder / "market.toml").read_text("utf-8"))
    hidden = hidden or about["hidden"]
    prices = {row["id"]: _price(row["price"]) for row in read_rows(folder / "prices.csv.gz") if row["night"] == "0"}
    lists = defaultdict(list)
    keys_by_barcode = defaultdict(list)
    for row in read_rows(folder / "listings.csv.gz"):
        if prices.get(row["id"]):
            gtin = None if row["shop"] in hidden else Gtin(row["gtin"])
            item = Item(
                key=row["id"], title=row["title"], brand=row["brand"] or None, gtin=gtin, price=prices[row["id"]]
            )
            lists[row["shop"]].append(item)
            keys_by_barcode[row["gtin"]].append(item.key)
    twins = []
    if (folder / "twins.csv").exists():
        twins = [(row["ours"], row["theirs"]) for row in read_rows(folder / "twins.csv")]
    ours = lists.pop(about["merchant"])
    return LabelledMarket(
        name=folder.name,
        items=MarketItems(ours=ours, shops=[ShopItems(site=site, items=items) for site, items in lists.items()]),
        true={(first, second) for keys in keys_by_barcode.values() for first in keys for second in keys},
        either={(a, b) for ours, theirs in twins for a in keys_by_barcode[ours] for b in keys_by_barcode[theirs]},
    )


def read_rows(path: Path) -> list[dict[str, str]]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _items(path: Path, key: str) -> list[Item]:
    items = [
        Item(
            key=row[key],
            title=row["title"],
            brand=row.get("brand") or None,
            mpn=row.get("mpn") or None,
            description=row.get("description") or None,
            price=_price(row.get("price", "")),
        )
        for row in read_rows(path)
    ]
    return without_shop_brand(items)


def _price(text: str) -> float | None:
    try:
        return float(text) or None
    except ValueError:
        return None
