"""What two titles say of a pair, as signals of about the same scale."""

import numpy as np

from pricedawn.match.scoring.network import Signals
from pricedawn.match.search.pairs import COLUMNS, Pairs
from pricedawn.match.titles.evidence import BITS, CERTAIN
from pricedawn.model.match import Difference

_NOT_IN_TITLES = (Difference.BARCODE, Difference.BETTER_MATCH)
_WEIGHED = {name: bit for name, bit in BITS.items() if not bit & CERTAIN and name not in _NOT_IN_TITLES}
_OF_ANOTHER_MPN = ("other_mpn", "other_code", "one_code_unanswered", "both_codes_unanswered")
_ALIKE = 0.7


def title_signals(pairs: Pairs, *, real_mpns: bool) -> Signals:
    signals = dict(zip(COLUMNS, pairs.evidence.T.astype(np.float32, order="C"), strict=True))
    if not real_mpns:
        numbered = signals["other_mpn"] > 0
        for name in _OF_ANOTHER_MPN:
            signals[name][numbered] = 0
    for name in ("shared", "lost_less", "lost_more"):
        signals[name] /= 2
    code = signals["same_code"] + signals["partial_code"] + signals["described_code"]
    signals["any_code"] = code
    signals["sure_code"] = np.clip(code - 0.6, 0, 0.4) / 0.4
    signals["each_lost_a_word"] = ((signals["lost_less"] > 0) & (code == 0)).astype(np.float32)
    signals["nothing_lost"] = (signals["lost_more"] == 0).astype(np.float32)
    signals["any_difference"] = (pairs.differences & sum(_WEIGHED.values()) > 0).astype(np.float32)
    for difference, bit in _WEIGHED.items():
        signals[f"differs_in_{difference}"] = (pairs.differences & bit > 0).astype(np.float32)
    signals["constant"] = np.ones(len(pairs), np.float32)
    return signals


def mpns_are_real(pairs: Pairs) -> bool:
    """Tell whether MPNs mean anything here. Many shops put a stock number there, which no like product shares."""
    alike = (pairs.column("covered_less") > _ALIKE) & (pairs.differences == 0)
    same = np.unique(pairs.titles[alike & (pairs.column("same_mpn") > 0)])
    other = np.unique(pairs.titles[alike & (pairs.column("other_mpn") > 0)])
    return len(other) < 10 + 3 * len(same)
