"""The values of schema.org, Open Graph and Google's merchant listings, as ours."""

from functools import lru_cache

from pricedawn.model.offer import Availability, Condition

_AVAILABILITY = {
    Availability.IN_STOCK: "instock limitedavailability onlineonly instoreonly available disponible enstock true",
    Availability.OUT_OF_STOCK: "outofstock oos soldout discontinued reserved unavailable notavailable agotado false",
    Availability.PREORDER: "preorder presale pending",
    Availability.BACKORDER: "backorder onbackorder madetoorder availablefororder",
}
_CONDITION = {
    Condition.NEW: "new nuevo novo",
    Condition.USED: "used damaged usado openbox preowned",
    Condition.REFURBISHED: "refurbished reacondicionado recondicionado renewed",
}
_AVAILABILITY_TERMS = {word: value for value, words in _AVAILABILITY.items() for word in words.split()}
_CONDITION_TERMS = {word: value for value, words in _CONDITION.items() for word in words.split()}


def availability_of(text: str | None) -> Availability:
    return _AVAILABILITY_TERMS.get(term(text or ""), Availability.UNKNOWN)


def condition_of(text: str | None) -> Condition:
    return _CONDITION_TERMS.get(term(text or "").removesuffix("condition"), Condition.UNKNOWN)


@lru_cache(maxsize=256)
def term(text: str) -> str:
    """Reduce a term to its bare name: `https://schema.org/InStock`, `schema:InStock` and `In stock` give `instock`."""
    name = text.strip().rstrip("/")
    for separator in "/#:":
        name = name.rpartition(separator)[2]
    return name.lower().replace(" ", "").replace("_", "").replace("-", "")
