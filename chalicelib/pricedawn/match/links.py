"""From scored pairs to matches: a person's decision, then the barcode, then brand with MPN, then the text."""

from dataclasses import dataclass

import numpy as np

from pricedawn.match.corpus import Rows
from pricedawn.match.evidence import BITS, bits_of
from pricedawn.match.labels import Labels
from pricedawn.match.pairing import Pairing
from pricedawn.match.pairs import Flags, Floats, Pairs
from pricedawn.match.scoring import Scores, chance_of
from pricedawn.model.match import Difference, Match, MatchKind, MatchMethod

THRESHOLD = 0.5
MOST_SIMILAR = 3  # for each product
_WORTH_A_LOOK = 0.15
_CLOSE = -6.5  # in log-odds
_OTHER_QUANTITY = np.log(1.5)
_SHARES_A_BARCODE = bits_of(Difference.TESTER, Difference.DECANT, Difference.SAMPLE, Difference.COPY, Difference.USED)
_QUANTITY = bits_of(Difference.SIZE, Difference.PACK)
_OTHER_MODEL = ~(_QUANTITY | bits_of(Difference.BRAND, Difference.BARCODE, Difference.BETTER_MATCH))
_METHODS = (MatchMethod.PERSON, MatchMethod.GTIN, MatchMethod.MPN)


@dataclass(frozen=True)
class Rulings:
    """For every pair."""

    identical: Flags
    review: Flags
    methods: Rows  # places in `_METHODS`, or past its end for the text
    reasons: Rows  # `BITS`


def reused_barcodes(pairing: Pairing, scores: Scores, labels: Labels) -> Flags:
    """Shops put a product's barcode on its tester, its decant and its multipack too."""
    pairs, prices = pairing.pairs, scores.prices
    ratio = np.log(np.where(pairs.size_ratio > 0, pairs.size_ratio, 1))
    other_size = (np.abs(ratio) > _OTHER_QUANTITY * 0.8) & (prices.shift * np.sign(ratio) > _OTHER_QUANTITY)
    counted = (pairs.size_ratio == 0) & (scores.differences & BITS[Difference.PACK] > 0)
    other_count = counted & (prices.gap > np.log(2))
    forms = scores.differences & _SHARES_A_BARCODE
    # An offer that is marked as second-hand is the product all the same, and decides no verdict anyway.
    marked = np.array([item.second_hand for item in pairing.theirs.items], bool)[pairs.theirs]
    forms &= ~(np.uint32(BITS[Difference.USED]) * marked)
    reused: Flags = labels.same_barcode & ((forms > 0) | other_size | other_count)
    return reused


def by_text(pairs: Pairs, scores: Scores, threshold: float) -> tuple[Flags, Flags]:
    """The pairs that brand and MPN make identical, and those that the rest of the text does."""
    by_mpn = (pairs.column("same_mpn") > 0) & (pairs.column("same_brand") > 0) & (scores.differences == 0)
    return by_mpn, (scores.chance >= threshold) & scores.leads


def rule(pairing: Pairing, scores: Scores, labels: Labels, threshold: float) -> Rulings:
    pairs = pairing.pairs
    shared = labels.same_barcode & ~labels.refused
    reused = reused_barcodes(pairing, scores, labels) & ~labels.refused & ~labels.confirmed
    sure = labels.confirmed | (shared & ~reused)
    unlabelled = ~(labels.same_barcode | labels.other_barcode | labels.confirmed | labels.refused)
    by_mpn, by_words = by_text(pairs, scores, threshold)
    free = unlabelled & ~_taken_by_another(pairing, sure)
    identical = sure | (by_mpn & free)
    identical |= by_words & free & ~_taken_by_another(pairing, identical)
    taken = _taken_by_another(pairing, identical)
    doubtful = unlabelled & ~identical & ~taken & (scores.chance >= min(_WORTH_A_LOOK, threshold))
    reasons = (
        scores.differences | BITS[Difference.BARCODE] * labels.other_barcode | BITS[Difference.BETTER_MATCH] * taken
    )
    methods = np.select([labels.confirmed, shared, by_mpn & identical], [0, 1, 2], len(_METHODS))
    return Rulings(identical, reused | doubtful, methods, reasons)


def link(pairing: Pairing, scores: Scores, labels: Labels, threshold: float, site: str) -> list[Match]:
    rulings = rule(pairing, scores, labels, threshold)
    certain = rulings.identical | (rulings.methods < len(_METHODS))
    rows = np.union1d(np.flatnonzero(certain), _similar(pairing, scores, rulings, ~certain & ~labels.refused))
    pairs, reasons = pairing.pairs.kept(rows), rulings.reasons[rows]
    identical, methods = rulings.identical[rows], rulings.methods[rows]
    # A pair that can't be identical is scored by how close it comes, below the threshold.
    by_text_alone = np.where(
        reasons == 0, scores.chance[rows], chance_of(scores.closeness[rows] + 2) * threshold * 0.98
    )
    score = np.where(methods < len(_METHODS), np.where(identical, 1, THRESHOLD), by_text_alone)
    components = _components(pairs, reasons, identical, with_model=pairing.embedder is not None)
    ours, theirs = pairing.ours.items, pairing.theirs.items
    ratios = np.round(pairs.size_ratio.astype(float), 4) * (reasons & _QUANTITY > 0) * ~identical
    columns = pairs.ours, pairs.theirs, identical, methods, np.round(score.astype(float), 2), rulings.review[rows]
    names = {bits: tuple(name.value for name, bit in BITS.items() if bits & bit) for bits in set(reasons.tolist())}
    return [
        Match(
            sku=ours[our].key,
            site=site,
            offer_id=theirs[their].key,
            kind=MatchKind.IDENTICAL if same else MatchKind.SIMILAR,
            method=(*_METHODS, MatchMethod.TEXT)[method],
            score=points,
            components=parts,
            offer_gtin=theirs[their].gtin,
            review=review,
            size_ratio=ratio if ratio not in (0, 1) else None,
            reasons=() if same else names[bits],
        )
        for our, their, same, method, points, review, ratio, bits, parts in zip(
            *(column.tolist() for column in (*columns, ratios, reasons)), components, strict=True
        )
    ]


def _taken_by_another(pairing: Pairing, identical: Flags) -> Flags:
    """The offer is identical to a product that reads differently from this pair's."""
    pairs = pairing.pairs
    claims = pairs.theirs << 32 | pairing.ours.corpus.meanings[pairs.ours]
    claimed = np.zeros(len(pairing.theirs.items), bool)
    claimed[pairs.theirs[identical]] = True
    taken: Flags = claimed[pairs.theirs]
    taken[taken] = ~np.isin(claims[taken], claims[identical])
    return taken


def _similar(pairing: Pairing, scores: Scores, rulings: Rulings, open_pairs: Flags) -> Rows:
    """Each product's few closest offers: live ones first, then those to review."""
    pairs = pairing.pairs
    close = (scores.closeness > _CLOSE) & (pairs.column("covered_more") >= 0.4) & (pairs.column("brand_lost") == 0)
    close &= rulings.reasons & BITS[Difference.BRAND] == 0
    rows = np.flatnonzero(open_pairs & (close | rulings.review))
    withdrawn = ~pairing.theirs.live[pairs.theirs[rows]]
    closeness = (
        scores.closeness[rows] + pairs.cosine[rows] - 2 * (rulings.reasons[rows] & BITS[Difference.BETTER_MATCH] > 0)
    )
    rows = rows[np.lexsort((-closeness, ~rulings.review[rows], withdrawn, pairs.ours[rows]))]
    products = pairs.ours[rows]
    return rows[np.arange(len(rows)) - np.searchsorted(products, products) < MOST_SIMILAR]


def _components(pairs: Pairs, reasons: Rows, identical: Flags, *, with_model: bool) -> list[dict[str, float]]:
    """0 is a conflict, 1 agreement, and a half that one of the two doesn't say."""
    covered = (pairs.column("covered_less") + pairs.column("covered_more")) / 2
    code = np.maximum(pairs.column("same_mpn"), pairs.column("same_code") >= 0.5)
    parts = {
        "brand": np.where(reasons & BITS[Difference.BRAND], 0, 0.5 + pairs.column("same_brand") / 2),
        "model": np.where(reasons & _OTHER_MODEL, 0, np.maximum(code, np.maximum(covered, identical / 2))),
        "size": np.where(reasons & _QUANTITY, 0, 0.5 + pairs.column("same_size") / 2),
        "composite": pairs.fused,
        "similarity": pairs.cosine if with_model else _word_cosine(pairs),
    }
    table = np.round(np.stack(list(parts.values()), axis=1).astype(float), 2).tolist()
    return [dict(zip(parts, row, strict=True)) for row in table]


def _word_cosine(pairs: Pairs) -> Floats:
    """With no model, the cosine of the two titles' weighted words."""
    cosine: Floats = np.sqrt(np.clip(pairs.column("covered_less") * pairs.column("covered_more"), 0, 1))
    return cosine
