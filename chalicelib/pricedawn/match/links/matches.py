"""Write out the rulings as matches, each with its reasons and its five components."""

from functools import cache

import numpy as np

from pricedawn.match.arrays import Flags, Rows, chance_of, pair_keys, ranks_in_groups
from pricedawn.match.links.rulings import METHODS, Rulings
from pricedawn.match.market import SupplierLink
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.scorer import Scores
from pricedawn.match.search.listings import OUR_SHOP
from pricedawn.match.search.pairs import Pairs
from pricedawn.match.titles.evidence import BITS, bits_of
from pricedawn.model.match import Difference, Match, MatchKind, MatchMethod

MOST_SIMILAR = 3  # for each product, in each shop
_TOO_UNLIKE = -6.5  # in log-odds
_PARTLY_COVERED = 0.4
_QUANTITY = bits_of(Difference.SIZE, Difference.PACK)
_OTHER_MODEL = ~(_QUANTITY | bits_of(Difference.BRAND, Difference.BARCODE, Difference.BETTER_MATCH))


def matches_by_site(candidates: Candidates, scores: Scores, rulings: Rulings) -> dict[str, list[Match]]:
    listings = candidates.listings
    ours = listings.shops[candidates.pairs.titles] == OUR_SHOP
    always_shown = ours & (rulings.identical | (rulings.methods == METHODS.index(MatchMethod.GTIN)))
    similar = _similar(candidates, scores, rulings, ours & ~always_shown & ~rulings.refused)
    rows = np.union1d(np.flatnonzero(always_shown), similar)
    pairs = candidates.pairs.kept(rows)
    identical = rulings.identical[rows]
    reasons = rulings.reasons[rows] * ~identical
    components = _components(pairs, reasons, identical, chance_of(scores.closeness[rows]))
    ratios = (pairs.size_ratio.astype(float).round(4) * (reasons & _QUANTITY > 0)).tolist()
    chances = rulings.chance[rows].astype(float).round(2).tolist()
    sites = ["", *(shop.site for shop in listings.market.shops)]
    matches: dict[str, list[Match]] = {site: [] for site in sites[1:]}
    # Lists are far quicker than arrays to read one value at a time.
    columns = (pairs.titles, pairs.listings, listings.shops[pairs.listings], rulings.methods[rows], reasons)
    kinds = [MatchKind.IDENTICAL if same else MatchKind.SIMILAR for same in identical.tolist()]
    in_review = rulings.review[rows].tolist()
    values = zip(*(column.tolist() for column in columns), strict=True)
    for place, (title, listing, shop, method, its_reasons) in enumerate(values):
        offer = listings.items[listing]
        site = sites[shop]
        match = Match(
            sku=listings.items[title].key,
            site=site,
            offer_id=offer.key,
            kind=kinds[place],
            method=METHODS[method],
            score=chances[place],
            components=components[place],
            offer_gtin=offer.gtin,
            review=in_review[place],
            size_ratio=ratios[place] if ratios[place] not in (0, 1) else None,
            reasons=_names_of(its_reasons),
        )
        matches[site].append(match)
    return matches


def supplier_links(candidates: Candidates, rulings: Rulings) -> list[SupplierLink]:
    listings = candidates.listings
    shops = listings.market.shops
    links = []
    linked = (rulings.identical & listings.of_supplier[candidates.pairs.titles]) | rulings.supplier_review
    for row in np.flatnonzero(linked):
        title = candidates.pairs.titles[row]
        listing = candidates.pairs.listings[row]
        link = SupplierLink(
            supplier=shops[listings.shops[title] - 1].site,
            supplier_item=listings.items[title].key,
            site=shops[listings.shops[listing] - 1].site,
            item=listings.items[listing].key,
            method=METHODS[rulings.methods[row]],
            chance=round(float(rulings.chance[row]), 2),
            doubtful=bool(rulings.supplier_review[row]),
        )
        links.append(link)
    return links


@cache
def _names_of(reasons: int) -> tuple[str, ...]:
    return tuple(difference.value for difference, bit in BITS.items() if reasons & bit)


def _similar(candidates: Candidates, scores: Scores, rulings: Rulings, open_pairs: Flags) -> Rows:
    """Choose each product's few closest listings in each shop: live ones first, then those to review."""
    pairs = candidates.pairs
    close = (scores.closeness > _TOO_UNLIKE) & (pairs.column("covered_more") >= _PARTLY_COVERED)
    close &= (pairs.column("brand_lost") == 0) & (rulings.reasons & BITS[Difference.BRAND] == 0)
    rows = np.flatnonzero(open_pairs & (close | rulings.review))
    listings = pairs.listings[rows]
    closeness = scores.closeness[rows] - 2 * (rulings.reasons[rows] & BITS[Difference.BETTER_MATCH] > 0)
    groups = pair_keys(pairs.titles[rows], candidates.listings.shops[listings])
    tie_break = candidates.listings.corpus.fingerprints[listings]
    order = np.lexsort((tie_break, -closeness, ~rulings.review[rows], ~candidates.listings.live[listings], groups))
    return rows[order][ranks_in_groups(groups[order]) < MOST_SIMILAR]


def _components(pairs: Pairs, reasons: Rows, identical: Flags, composite: np.ndarray) -> list[dict[str, float]]:
    """Give each pair's five components. 0 is a conflict, 1 agreement, and a half that one of the two doesn't say."""
    less = pairs.column("covered_less")
    more = pairs.column("covered_more")
    code = np.maximum(pairs.column("same_mpn"), pairs.column("same_code") >= 0.5)
    parts = {
        "brand": np.where(reasons & BITS[Difference.BRAND], 0, 0.5 + pairs.column("same_brand") / 2),
        "model": np.where(reasons & _OTHER_MODEL, 0, np.maximum(code, np.maximum((less + more) / 2, identical / 2))),
        "size": np.where(reasons & _QUANTITY, 0, 0.5 + pairs.column("same_size") / 2),
        "composite": composite,
        "similarity": np.sqrt(np.clip(less * more, 0, 1)),
    }
    table = np.stack(list(parts.values()), axis=1).astype(float).round(2).tolist()
    return [dict(zip(parts, row, strict=True)) for row in table]
