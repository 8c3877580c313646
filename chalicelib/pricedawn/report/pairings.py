"""Why two listings are taken for one product, in words."""

from pricedawn.model.opportunity import Opportunity
from pricedawn.model.pairing import Pairing
from pricedawn.report.clipping import clip
from pricedawn.report.wording import Wording
from pricedawn.text.contents import contents_of
from pricedawn.text.names import name_key

_LONGEST_TITLE = 120


def why_matched(pairing: Pairing, words: Wording) -> str:
    """Say what ties the two. For a match by text, add what their brands and sizes say."""
    how = words(f"pairing_method.{pairing.method}")
    if not pairing.method.rests_on_text:
        return how
    doubt = [words("pairing.unsure")] if pairing.unsure else []
    return " ".join([how, *agreements(pairing, words), *doubt])


def agreements(pairing: Pairing, words: Wording) -> list[str]:
    sides = (pairing.supplied, pairing.other)
    found = []
    brand = pairing.supplied.brand or pairing.other.brand
    if brand and all(name_key(brand) in name_key(f"{side.brand or ''} {side.title}") for side in sides):
        found.append(words("pairing.same_brand"))
    first, second = (contents_of(side.title) for side in sides)
    if first and first == second:
        found.append(words("pairing.same_size"))
    elif not first or not second:
        found.append(words("pairing.size_unknown"))
    return found


def caution(row: Opportunity, words: Wording) -> str:
    """Say that the row's figures rest on a text match, and name both listings. Give "" if they don't."""
    pairing = row.pairing
    if pairing and pairing.method.rests_on_text:
        return words(
            "pairing.rests_on_text",
            supplied=clip(pairing.supplied.title, _LONGEST_TITLE),
            supplier=pairing.supplied.site_name,
            other=clip(pairing.other.title, _LONGEST_TITLE),
            site=pairing.other.site_name,
        )
    return rival_caution(row, words)


def rival_caution(row: Opportunity, words: Wording) -> str:
    return words("pairing.rival_by_text", site=row.market_site) if row.market_by_text else ""
