"""Read the morning's supplied products for a page. Only those that are shown get decoded."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pricedawn.jobs.buying.buying_list import BuyingList
from pricedawn.jobs.morning.result_file import SuppliedEntry
from pricedawn.model.supplied_product import SuppliedProduct
from pricedawn.text.names import search_for


@dataclass(frozen=True)
class StoredProducts:
    """An offer whose match was rejected since the morning is left out of all that this gives."""

    buying_list: BuyingList

    def with_suppliers(self, search: str = "") -> list[int]:
        """Give the places of the products that a supplier lists, with the most to gain first."""
        rejected = self.buying_list.rejected
        return [place for place, entry in self._found(search) if not rejected.issuperset(entry.options)]

    def losses(self, *, search: str = "", supplier: str = "") -> list[int]:
        """Give the places of the products that need a lower cost, with the most at stake first."""
        ranked = [
            (entry.loss_rank, place)
            for place, entry in self._found(search)
            if entry.loss_rank is not None and (not supplier or supplier in self._asked(entry))
        ]
        return [place for _, place in sorted(ranked)]

    def requests_by_supplier(self) -> Counter[str]:
        return Counter(supplier for _, entry in self._found("") for supplier in self._asked(entry))

    def with_options(self, keys: Collection[str]) -> list[SuppliedProduct]:
        wanted = set(keys)
        return self.at([place for place, entry in self._found("") if not wanted.isdisjoint(entry.options)])

    def at(self, places: Sequence[int]) -> list[SuppliedProduct]:
        return [self._without_rejected(product) for product in self.buying_list.result.supplied_at(places)]

    def _found(self, search: str) -> list[tuple[int, SuppliedEntry]]:
        entries = list(enumerate(self.buying_list.result.supplied_entries))
        if not search:
            return entries
        is_found = search_for(search)
        return [(place, entry) for place, entry in entries if is_found(entry.search_text)]

    def _asked(self, entry: SuppliedEntry) -> list[str]:
        return [supplier for supplier, option in entry.requests if option not in self.buying_list.rejected]

    def _without_rejected(self, product: SuppliedProduct) -> SuppliedProduct:
        rejected = self.buying_list.rejected
        options = tuple(option for option in product.options if option.key not in rejected)
        if len(options) == len(product.options):
            return product
        needed = product.needed and replace(
            product.needed,
            low_enough=tuple(found for found in product.needed.low_enough if found.option_key not in rejected),
            requests=tuple(request for request in product.needed.requests if request.option_key not in rejected),
        )
        return replace(product, options=options, needed=needed)
