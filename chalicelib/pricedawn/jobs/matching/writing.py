"""Store what matching found. Only what has changed is written, and a write that is cut short can be repeated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import TypeVar

from pricedawn.jobs.matching.site_inputs import SiteInputs
from pricedawn.match.product_ids import names_of
from pricedawn.model.graph import MarketProduct, ProductName
from pricedawn.model.match import Match
from pricedawn.store.protocol import Store
from pricedawn.store.table import Table
from pricedawn.store.tables.graph import MARKET_PRODUCTS, PRODUCT_NAMES
from pricedawn.store.tables.matches import DECISIONS, MATCHES, pair_key

T = TypeVar("T")

WRITES_AT_ONCE = 2000
_DRIFT = 0.1  # scores move a little with every price, which is not worth a write
_all_but_scores = attrgetter(*(field.name for field in fields(Match) if field.name not in ("score", "components")))


class MatchingCutShort(Exception):
    """The deadline came. What was done is kept, and the next run goes on from it."""


@dataclass
class MatchWriter:
    """Raises MatchingCutShort at the deadline, but never before its first batch, so every run gets something done."""

    store: Store
    out_of_time: Callable[[], bool]
    _has_written: bool = False

    def write_products(self, products: Sequence[MarketProduct], stored: Sequence[MarketProduct]) -> None:
        unchanged = set(stored)
        for batch in self._batches([product for product in products if product not in unchanged]):
            # The names go first: a product that is stored is taken to have them.
            names = [ProductName(name, product.id) for product in batch for name in names_of(product)]
            self.store.put(PRODUCT_NAMES, names)
            self.store.put(MARKET_PRODUCTS, batch)

    def write_partition(self, table: Table[T], site: str, items: Sequence[T]) -> None:
        """Make these the site's only items in the table."""
        stored = {table.key(item)[1]: item for item in self.store.query(table, site)}
        wanted = {table.key(item)[1]: item for item in items}
        for keys in self._batches([key for key in stored if key not in wanted]):
            self.store.delete(table, site, keys)
        for batch in self._batches([item for key, item in wanted.items() if item != stored.get(key)]):
            self.store.put(table, batch)

    def write_matches(self, inputs: SiteInputs, matches: Sequence[Match]) -> None:
        """Make these the site's matches, but for pairs that a person answered while matching ran."""
        site = inputs.site.key
        changed = {pair_key(match.offer_id, match.sku): match for match in matches}
        ended = []
        for stored in self.store.query(MATCHES, site):
            key = pair_key(stored.offer_id, stored.sku)
            if key not in changed:
                ended.append(key)
            elif _close_enough(stored, changed[key]):
                del changed[key]
        for keys in self._batches([*ended, *changed]):
            answered = self._answered_meanwhile(inputs)
            open_keys = [key for key in keys if key not in answered]
            self.store.delete(MATCHES, site, [key for key in open_keys if key not in changed])
            self.store.put(MATCHES, [changed[key] for key in open_keys if key in changed])

    def _answered_meanwhile(self, inputs: SiteInputs) -> set[str]:
        """Give the keys of the pairs whose decision was made, changed or undone since the site was read."""
        answer = attrgetter("offer_id", "sku", "same", "decided_at")
        before = set(map(answer, inputs.decisions))
        now = set(map(answer, self.store.query(DECISIONS, inputs.site.key)))
        return {pair_key(offer_id, sku) for offer_id, sku, *_ in before ^ now}

    def _batches(self, changes: Sequence[T]) -> Iterator[Sequence[T]]:
        for start in range(0, len(changes), WRITES_AT_ONCE):
            if self._has_written and self.out_of_time():
                raise MatchingCutShort
            yield changes[start : start + WRITES_AT_ONCE]
            self._has_written = True


def _close_enough(stored: Match, match: Match) -> bool:
    """Tell whether the stored match can stay, because at most its scores have drifted."""
    if stored == match:
        return True
    if _all_but_scores(stored) != _all_but_scores(match) or abs(stored.score - match.score) >= _DRIFT:
        return False
    return all(abs(stored.components.get(name, -1) - part) < _DRIFT for name, part in match.components.items())
