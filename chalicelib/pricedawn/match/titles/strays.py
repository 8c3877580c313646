"""Words that only one title has and that nothing explains. No list can know whether they name another product.

"Johnnie Walker Double Black Label" is one word from "Johnnie Walker Black Label", and "Whisky" would be harmless.
"""

from pricedawn.match.titles.reading import TitleReading
from pricedawn.match.titles.wording import Side


def stray_words(reading: TitleReading, side: Side, other: TitleReading) -> list[str]:
    """Before the first word that both have, a shop names its aisle or the brand, so there only a flavour counts."""
    if not side.missing:
        return []
    said = reading.said
    flavours = said.facets.get("flavour", set())
    explained = set(reading.brand).union(said.forms, *said.facets.values()) - flavours
    strays, in_name = [], False
    for word in said.words:
        if word not in side.missing:
            in_name = True
        elif (
            (in_name or word in flavours)
            and (word.isalpha() or word.isdigit())
            and word not in explained
            and not (len(word) > 2 and word in other.description)
            and not (len(word) == 1 and reading.fragrance)  # "(H)" is for "hombre"
        ):
            strays.append(word)
    return strays


def has_a_word_of_its_own(reading: TitleReading, side: Side) -> bool:
    """Tell whether the other title lacks a word, anywhere in this one, that is neither its brand nor a known kind."""
    explained = set(reading.brand).union(*reading.said.facets.values())
    return any(word.isalpha() and word not in explained for word in side.missing)
