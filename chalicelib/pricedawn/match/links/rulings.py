"""Decide each pair: by a person's answer, then the barcode, then brand with MPN, then the text."""

from dataclasses import dataclass

import numpy as np

from pricedawn.match.arrays import Flags, Floats, Rows, distinct, group_maxima, is_among, numbered, pair_keys
from pricedawn.match.links.twins import sure_twins
from pricedawn.match.scoring.candidates import Candidates
from pricedawn.match.scoring.scorer import Scores
from pricedawn.match.search.listings import OUR_SHOP
from pricedawn.match.titles.evidence import BITS, CERTAIN
from pricedawn.model.match import Difference, MatchMethod

THRESHOLD = 0.5
_CAREFUL_THRESHOLD = 2 / 3  # a wrong match costs as much as two missed ones
METHODS = (MatchMethod.PERSON, MatchMethod.GTIN, MatchMethod.TWIN, MatchMethod.MPN, MatchMethod.TEXT)
_WORTH_A_LOOK = 0.15
_TWINS_WORTH_A_LOOK = 0.03
_SHARE_IN_REVIEW = 0.25  # of our products, at most
_ALWAYS_ROOM_FOR = 20  # products in review
_SHOWS_ITS_HABITS = 20  # products in common with a shop
_FREELY_DROPPED = 0.3
_FIRM_CODE = 0.3
_SAME_PRICE = 0.4  # a gap, in logarithms, that leaves no room for another quantity
_SAME_WORDS = 0.9


@dataclass(frozen=True, kw_only=True)
class Rulings:
    """For every pair. Only those whose title is the seller's own, ours or a supplier's, are ever identical."""

    identical: Flags
    refused: Flags
    review: Flags
    supplier_review: Flags  # the same, for a supplier's title and a rival's listing
    methods: Rows  # places in `METHODS`
    chance: Floats
    reasons: Rows  # `BITS`


@dataclass(frozen=True, kw_only=True)
class TextRulings:
    """What the text says of every pair, whatever its label."""

    by_mpn: Flags
    accepted: Flags
    chance: Floats


def threshold_of(candidates: Candidates) -> float:
    """Give the least chance of an identical pair.

    Where barcodes already give many matches, one more by text adds less than a wrong one costs.
    """
    return candidates.listings.market.threshold or (_CAREFUL_THRESHOLD if candidates.taught_by_barcodes else THRESHOLD)


def rule_by_text(candidates: Candidates, scores: Scores, chance: Floats, threshold: float) -> TextRulings:
    pairs = candidates.pairs
    differences = _differences(candidates, scores)
    by_mpn = (pairs.column("same_mpn") > 0) & (pairs.column("same_brand") > 0) & (differences == 0)
    chance = chance * (differences & CERTAIN == 0)
    accepted = (chance >= threshold) & ~_too_early_to_tell(candidates, scores, chance) & _leads(candidates, chance)
    return TextRulings(by_mpn=by_mpn, accepted=by_mpn | accepted, chance=chance)


def rule(candidates: Candidates, scores: Scores, threshold: float) -> Rulings:
    pairs = candidates.pairs
    products = candidates.products
    title_shops = candidates.listings.shops[pairs.titles]
    ours = title_shops == OUR_SHOP
    refused = is_among(pairs.keys, products.refused)
    confirmed = is_among(pairs.keys, products.confirmed)
    our_barcodes = products.barcodes[pairs.titles]
    their_barcodes = products.barcodes[pairs.listings]
    one_barcode = (our_barcodes > 0) & (our_barcodes == their_barcodes)
    two_barcodes = (our_barcodes > 0) & (their_barcodes > 0) & ~one_barcode
    tied = (candidates.product == candidates.listings_product)[candidates.of_pair]
    twins = sure_twins(candidates) & ours
    sure = ours & (confirmed | tied | twins) & ~refused
    # Shops put a product's barcode on its tester, its decant and its multipack too.
    borrowed = ours & one_barcode & ~sure & ~refused

    text = rule_by_text(candidates, scores, scores.chance * ~refused, threshold)
    is_open = ~candidates.labelled[candidates.of_pair] & ~one_barcode & ~refused
    identical = sure | (ours & is_open & text.by_mpn & ~_taken(candidates, sure))
    identical |= ours & is_open & text.accepted & ~_taken(candidates, identical)
    taken = _taken(candidates, identical)
    of_supplier = candidates.listings.of_supplier[pairs.titles] & ~candidates.is_ours[candidates.of_pair]
    supplier_and_rival = of_supplier & is_open & ~taken & ~candidates.listings.of_supplier[pairs.listings]
    identical |= supplier_and_rival & text.accepted

    other_barcode = candidates.other_barcode[candidates.of_pair] & ~one_barcode
    chance = np.select([sure, borrowed, other_barcode], [1, 0.5, scores.twin_chance * (text.chance > 0)], text.chance)
    worth_a_look = chance >= np.where(other_barcode, _TWINS_WORTH_A_LOOK, min(_WORTH_A_LOOK, threshold))
    doubtful = ours & (is_open | other_barcode) & ~identical & ~taken & ~refused & worth_a_look
    reasons = _differences(candidates, scores) | BITS[Difference.BARCODE] * other_barcode
    methods = [confirmed, (sure & ~two_barcodes & ~twins) | borrowed, sure, text.by_mpn & identical]
    return Rulings(
        identical=identical,
        refused=refused,
        review=_within_the_quota(candidates, borrowed | doubtful, chance),
        supplier_review=supplier_and_rival & ~identical & worth_a_look,
        methods=np.select(methods, range(len(methods)), len(methods)),
        chance=chance.astype(np.float32),
        reasons=reasons | BITS[Difference.BETTER_MATCH] * taken,
    )


def _differences(candidates: Candidates, scores: Scores) -> Rows:
    """Give each pair's differences. A count that only one title states is another pack if the prices say so."""
    pairs = candidates.pairs
    prices = scores.prices
    other_pack = np.where(prices.known, prices.gap >= _SAME_PRICE, True) & (pairs.column("lone_multipack") > 0)
    other_pack &= pairs.column("lone_count") > 0
    differences: Rows = pairs.differences.astype(np.int64) | BITS[Difference.PACK] * other_pack
    return differences


def _too_early_to_tell(candidates: Candidates, scores: Scores, chance: Floats) -> Flags:
    """Mark the pairs with a doubt that only a shop's habits could lift, where too few products show them.

    "Double Black Label" is one word from "Black Label", and in a short list the real thing is not there to outbid it.
    """
    pairs = candidates.pairs
    coded = pairs.column("same_code") + pairs.column("partial_code") + pairs.column("described_code") >= _FIRM_CODE
    stray_word = (pairs.column("stray_words") > 0) | (pairs.column("both_have_own_words") > 0)
    stray_word &= ~coded & (scores.dearest_word > _FREELY_DROPPED)
    other_mpn = (pairs.column("other_mpn") > 0) & (pairs.column("covered_less") < _SAME_WORDS) & scores.real_mpns
    other_code = (pairs.column("both_codes_unanswered") > 0) & (pairs.column("other_mpn") == 0) & ~coded
    in_doubt = stray_word | other_mpn | other_code | (pairs.differences > 0)
    likely = candidates.same | candidates.any_pair((chance >= THRESHOLD) & ~candidates.different[candidates.of_pair])
    in_common = np.bincount(candidates.shop[likely], minlength=candidates.listings.shop_count)
    too_early: Flags = in_doubt & (in_common < _SHOWS_ITS_HABITS)[candidates.shop[candidates.of_pair]]
    return too_early


def _leads(candidates: Candidates, chance: Floats) -> Flags:
    """Tell whether the listing's likeliest product, among those of the same seller, is this one or reads like it."""
    titles = candidates.pairs.titles
    groups = numbered(pair_keys(candidates.pairs.listings, candidates.listings.shops[titles]))
    best = chance >= group_maxima(groups, chance, len(groups), 0)[groups]
    claims = pair_keys(groups, numbered(candidates.identities)[candidates.of_pair])
    sole_best = np.bincount(distinct(claims[best]) >> 32, minlength=len(groups))[groups] == 1
    leads: Flags = is_among(claims, claims[best]) & sole_best
    return leads


def _taken(candidates: Candidates, identical: Flags) -> Flags:
    """Mark the pairs whose listing is identical to another product of ours, which reads differently."""
    pairs = candidates.pairs
    claimed = np.zeros(len(candidates.listings), bool)
    claimed[pairs.listings[identical]] = True
    taken: Flags = claimed[pairs.listings]
    claims = pair_keys(pairs.listings[taken], numbered(candidates.listings.corpus.meanings[pairs.titles[taken]]))
    taken[taken] = ~is_among(claims, claims[identical[taken]])
    return taken & ~identical


def _within_the_quota(candidates: Candidates, doubtful: Flags, chance: Floats) -> Flags:
    """Keep the doubtful pairs of the products that have the likeliest ones, so that the review has an end."""
    room = max(int(len(candidates.listings.market.ours) * _SHARE_IN_REVIEW), _ALWAYS_ROOM_FOR)
    titles = candidates.pairs.titles
    best = group_maxima(titles[doubtful], chance[doubtful], len(candidates.listings), 0)
    waiting = np.flatnonzero(best)
    admitted = waiting[np.lexsort((candidates.listings.corpus.fingerprints[waiting], -best[waiting]))[:room]]
    return doubtful & is_among(titles, admitted)
