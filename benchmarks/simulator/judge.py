"""Hold what pricedawn said, stored and asked for against what the shops know. It shares no rule with the product."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from benchmarks.simulator.website import STRICT_DELAY, Hit, Website
from benchmarks.simulator.world import Shop, usual_price

Record = Mapping[str, object]
DELAY = 2
_PAUSE = 300


def verdicts(rows: Iterable[Record], shops: Sequence[Shop]) -> Iterator[tuple[str, str]]:
    """For each product whose shops could be reached: "right", "wrong" or "withheld", and what was seen."""
    for row in rows:
        number = int(str(row["sku"]))
        sellers = [(shop, shop.items.get(number)) for shop in shops]
        # A shop that can't be read may also have added or dropped the product meanwhile.
        if any(not shop.can_be_read(item) for shop, item in sellers if item):
            continue
        best = min((shop.price(item) for shop, item in sellers if item and item.in_stock), default=None)
        ours = usual_price(number)
        truth = "unknown" if not best else "tie" if abs(ours - best) * 100 <= best else "win" if ours < best else "lose"
        seen = f"{number}: {row['verdict']} at {row['best_price']}; truly {truth} at {best}"
        if row["verdict"] != "unknown":
            yield "right" if row["verdict"] == truth else "wrong", seen
        elif best:
            yield "withheld", seen


def broken_manners(site: Website, hits: Sequence[Hit]) -> Iterator[str]:
    """In one night's log."""
    strict = "stricter_robots" in site.shop.events
    if hits and hits[0].path != "/robots.txt":
        yield f"{hits[0].path} before robots.txt"
    for earlier, later in pairwise(hits):
        least = _PAUSE if earlier.status == 429 else STRICT_DELAY if strict else DELAY
        if (later.at - earlier.at).total_seconds() < least:
            yield f"{later.path} too soon after {earlier.path}"
        if earlier.path == "/robots.txt" and earlier.status != 200 and later.path != "/robots.txt":
            yield f"{later.path} with robots.txt unread"
    yield from (f"{hit.path} is forbidden" for hit in hits if strict and hit.path.startswith("/outlet/"))
    yield from (f"{hit.path} was guessed" for hit in hits if hit.path not in site.ever_listed)
    reads = Counter(hit.path for hit in hits if hit.status == 200)
    yield from (f"{path} twice in a day" for path, times in reads.items() if times > 1)


def audit(sites: Sequence[Website], offers: Sequence[Record], prices: Iterable[Record]) -> tuple[int, int]:
    """How many shown prices the history lacks, and how many offers are doubles."""
    sku_of = {(offer["site"], offer["external_id"]): offer["sku"] for offer in offers}
    stored = {(row["site"], sku_of[row["site"], row["external_id"]], row["date"], row["price"]) for row in prices}
    shown = {
        (site.shop.name, f"K{number}", str(day), str(price))
        for site in sites
        for (number, day), price in site.shown.items()
    }
    return len(shown - stored), len(offers) - len({(offer["site"], offer["sku"]) for offer in offers})
