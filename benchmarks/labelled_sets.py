"""Read a folder of labelled sets: in each, catalog.csv, offers.csv and the true pairs in gold.csv."""

import csv
from dataclasses import dataclass
from pathlib import Path

from pricedawn.match.item import Item, without_shop_brand


@dataclass(frozen=True)
class LabelledSet:
    name: str
    ours: list[Item]
    theirs: list[Item]
    true: set[tuple[str, str]]


def read_sets(folder: Path) -> list[LabelledSet]:
    return [
        LabelledSet(
            path.name,
            _items(path / "catalog.csv", "sku"),
            _items(path / "offers.csv", "id"),
            {(row["catalog_id"], row["offer_id"]) for row in read_rows(path / "gold.csv")},
        )
        for path in sorted(folder.iterdir())
        if (path / "gold.csv").exists()
    ]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _items(path: Path, key: str) -> list[Item]:
    items = [
        Item(
            key=row[key],
            title=row["title"],
            brand=row.get("brand") or None,
            mpn=row.get("mpn") or None,
            description=row.get("description") or None,
            price=float(row.get("price") or 0) or None,
        )
        for row in read_rows(path)
    ]
    return without_shop_brand(items)
