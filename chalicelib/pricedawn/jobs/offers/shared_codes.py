"""Which of a site's offers share a code, found without holding the offers in memory."""

from array import array
from collections import Counter, defaultdict

from pricedawn.jobs.offers.identity import alias_names
from pricedawn.model.address import digest
from pricedawn.model.offer import Offer

PARTS = 256
MAX_COPIES = 5  # a value that more offers have is a placeholder


def code_aliases(offer: Offer) -> list[str]:
    """Give the aliases of the offer's variant id, SKU and barcode."""
    return [alias for kind, alias in alias_names([offer])[0].items() if kind != "url"]


def fingerprint(alias: str) -> int:
    return int(digest(alias), 16)


class SharedCodes:
    """Holds an id for each offer, and twelve bytes for each of its codes. They are looked through a part at a time."""

    def __init__(self) -> None:
        self._ids: list[str] = []
        self._fingerprints = [array("Q") for _ in range(PARTS)]
        self._owners = [array("I") for _ in range(PARTS)]  # for each fingerprint, its offer's place in `_ids`

    def add(self, offer: Offer) -> None:
        for alias in code_aliases(offer):
            number = fingerprint(alias)
            self._fingerprints[number % PARTS].append(number)
            self._owners[number % PARTS].append(len(self._ids))
        self._ids.append(offer.external_id)

    def groups(self, part: int) -> dict[int, list[str]]:
        """Give the ids of the offers that share a code, by its fingerprint."""
        counts = Counter(self._fingerprints[part])
        groups = defaultdict(list)
        for number, owner in zip(self._fingerprints[part], self._owners[part], strict=True):
            if 1 < counts[number] <= MAX_COPIES:
                groups[number].append(self._ids[owner])
        return groups
