"""Hold what pricedawn said, stored and asked for against what the shops know. It shares no rule with the product."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from benchmarks.simulator.scripts import CAUSES, GRACE_NIGHTS, SILENT_LIES, TROUBLES
from benchmarks.simulator.website import ABROAD, STRICT_DELAY, Hit, Website, numbers_in
from benchmarks.simulator.world import Shop, usual_price

Record = Mapping[str, object]
DELAY = 2

RIGHT = "right"
WITHHELD = "withheld"
WRONG_WITH_NOTICE = "wrong, with a notice that names the rival and the cause"
WRONG_BEHIND_A_LIE = "wrong, with no notice, before a frozen ETag or card was caught"
WRONG = "wrong, with no such notice"

_PAUSE = 300


@dataclass
class Judge:
    """Judges every morning, also those on which a shop could not be read."""

    sites: Sequence[Website]
    verdicts: Counter[str] = field(default_factory=Counter)
    wrong: list[str] = field(default_factory=list)
    false_notices: list[str] = field(default_factory=list)
    slow_recoveries: list[str] = field(default_factory=list)
    nights_to_recover: list[int] = field(default_factory=list)
    longest_lie: int = 0  # the most mornings in a row that one verdict was wrong behind a frozen ETag or card
    _recovering_since: dict[str, int] = field(default_factory=dict)  # by shop, its first night without its trouble
    _last_eventful: dict[str, int] = field(default_factory=dict)
    _last_befell: dict[tuple[str, str], int] = field(default_factory=dict)  # the night, by shop and event
    _lied_since: dict[int, int] = field(default_factory=dict)  # by product

    def morning(self, night: int, rows: Iterable[Record], opening: str) -> None:
        """Judge the comparison's rows, and the opening of the email."""
        for site in self.sites:
            self._last_befell.update({(site.shop.name, event): night for event in site.shop.events})
        for row in rows:
            self._verdict(night, row, opening)
        for site in self.sites:
            self._notice(night, site.shop, opening)
            self._recovery(night, site, opening)

    def _verdict(self, night: int, row: Record, opening: str) -> None:
        number = int(str(row["sku"]))
        shops = [site.shop for site in self.sites]
        sellers = [shop for shop in shops if number in shop.items and shop.items[number].in_stock]
        cheapest = min(sellers, key=lambda shop: shop.price(shop.items[number]), default=None)
        best = cheapest.price(cheapest.items[number]) if cheapest else None
        ours = usual_price(number)
        suggested = int(str(row["suggested_price"] or 0))
        raises_too_far = suggested > ours and _verdict_at(suggested, best) == "lose"
        if row["verdict"] in ("unknown", _verdict_at(ours, best)) and not raises_too_far:
            self._lied_since.pop(number, None)
            if best:
                self.verdicts[WITHHELD if row["verdict"] == "unknown" else RIGHT] += 1
            return
        # If we thought the market dearer than it is, we misread its cheapest shop. If cheaper, the shop that we quoted.
        thought_dearer = best is not None and int(str(row["best_price"])) > best
        culprit = cheapest if thought_dearer else next(shop for shop in shops if shop.name == row["best_site"])
        nights_allowed = max((SILENT_LIES.get(event, 0) for event in culprit.events), default=0)
        if self._names_the_cause(night, culprit, opening):
            outcome = WRONG_WITH_NOTICE
        elif nights_allowed and night - self._lied_since.setdefault(number, night) < nights_allowed:
            outcome = WRONG_BEHIND_A_LIE
            self.longest_lie = max(self.longest_lie, night - self._lied_since[number] + 1)
        else:
            outcome = WRONG
            said = f"{row['verdict']} at {row['best_price']}, advice {row['suggested_price']}"
            self.wrong.append(f"night {night}, product {number} at {ours}: {said}; truly {best}, by {culprit.name}")
        self.verdicts[outcome] += 1

    def _names_the_cause(self, night: int, shop: Shop, opening: str) -> bool:
        """Tell whether a line that names the shop also names something that has lately befallen it."""
        notices = " ".join(line for line in opening.splitlines() if shop.name in line)
        for (name, event), last_night in self._last_befell.items():
            is_recent = name == shop.name and night - last_night <= GRACE_NIGHTS
            if is_recent and any(phrase in notices for phrase in CAUSES.get(event, ())):
                return True
        return False

    def _notice(self, night: int, shop: Shop, opening: str) -> None:
        """A shop to which nothing has happened lately must not be named. Its first night counts as an event."""
        if night == 0 or shop.events - set(shop.script.habits) or shop.events & SILENT_LIES.keys():
            self._last_eventful[shop.name] = night
        if shop.name in opening and night - self._last_eventful[shop.name] > GRACE_NIGHTS:
            self.false_notices.append(f"night {night}: {shop.name} is named, with nothing wrong")

    def _recovery(self, night: int, site: Website, opening: str) -> None:
        """A shop is back when nearly all that we compare was read, and the email no longer names it."""
        shop = site.shop
        if shop.events & TROUBLES:
            self._recovering_since[shop.name] = night + 1
        if self._recovering_since.get(shop.name, night + 1) > night:
            return
        nights = night - self._recovering_since[shop.name] + 1
        compared = [item for item in shop.items.values() if item.number in shop.catalogue]
        asked = {hit.path.partition("?")[0] for hit in site.log if hit.status == 200}
        read = [item for item in compared if (item.number, shop.day) in site.shown or shop.path(item) in asked]
        is_back = len(read) >= 0.9 * len(compared) and shop.name not in opening
        if is_back or nights >= GRACE_NIGHTS:
            del self._recovering_since[shop.name]
            self.nights_to_recover.append(nights)
            if not is_back:
                self.slow_recoveries.append(f"night {night}: {shop.name} is not back after {nights} nights")


def _verdict_at(ours: int, best: int | None) -> str:
    if not best:
        return "unknown"
    if abs(ours - best) * 100 <= best:
        return "tie"
    return "win" if ours < best else "lose"


def broken_manners(site: Website, hits: Sequence[Hit]) -> Iterator[str]:
    """Find the broken manners in one night's log."""
    strict = "stricter_robots" in site.shop.events
    if hits and hits[0].path != "/robots.txt":
        yield f"{hits[0].path} before robots.txt"
    for earlier, later in pairwise(hits):
        least = STRICT_DELAY if strict else DELAY
        if earlier.status == 429:
            least = _PAUSE
        if (later.at - earlier.at).total_seconds() < least:
            yield f"{later.path} too soon after {earlier.path}"
        if earlier.path == "/robots.txt" and earlier.status != 200 and later.path != "/robots.txt":
            yield f"{later.path} with robots.txt unread"
    for hit in hits:
        closed_to_all = "forbids_bots" in site.shop.events and hit.path != "/robots.txt"
        if closed_to_all or (strict and hit.path.startswith("/outlet/")):
            yield f"{hit.path} is forbidden"
        if hit.path.partition("?")[0] not in site.ever_listed:
            yield f"{hit.path} was guessed"
        if hit.path.startswith(ABROAD):
            yield f"{hit.path} is another country's"
    reads = Counter(hit.path for hit in hits if hit.status == 200)
    yield from (f"{path} twice in a day" for path, times in reads.items() if times > 1)


@dataclass
class Audit:
    lost_price_points: list[str] = field(default_factory=list)
    duplicate_offers: int = 0


def audit(sites: Sequence[Website], offers: Sequence[Record], prices: Iterable[Record]) -> Audit:
    """Find the shown prices that the history lacks, and count the offers that are doubles."""
    number_of = {(offer["site"], offer["external_id"]): numbers_in(str(offer["title"]))[0] for offer in offers}
    stored = {(row["site"], number_of[row["site"], row["external_id"]], row["date"], row["price"]) for row in prices}
    distinct = {(site, number) for (site, _), number in number_of.items()}
    found = Audit(duplicate_offers=len(offers) - len(distinct))
    for site in sites:
        for (number, day), price in site.shown.items():
            if (site.shop.name, number, str(day), str(price)) not in stored:
                found.lost_price_points.append(f"{day}, {site.shop.name}: product {number} at {price} is not stored")
    return found
