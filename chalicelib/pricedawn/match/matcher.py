"""Match any two lists of items."""

from collections.abc import Sequence

from pricedawn.match.collecting import seldom_collecting
from pricedawn.match.embedding import Embedder
from pricedawn.match.item import Item
from pricedawn.match.labels import Labels
from pricedawn.match.learning import learn, sum_up
from pricedawn.match.links import link
from pricedawn.match.pairing import Pairing
from pricedawn.match.scoring import Formula, score, shipped_formula
from pricedawn.model.match import Lessons, Match


@seldom_collecting()
def match_items(
    ours: Sequence[Item],
    theirs: Sequence[Item],
    *,
    embedder: Embedder | None = None,
    site: str = "",
    formula: Formula | None = None,
) -> list[Match]:
    """Each match has our item's key as `sku`, and theirs as `offer_id`. Keys must be unique in each list.

    It learns from the pairs that have barcodes, and remembers nothing.
    """
    pairing, lessons = Pairing(ours, theirs, embedder), Lessons()
    for _ in range(2):  # the second time with the aliases that the first one taught
        pairing.work(sum_up([lessons]).aliases, {})
        labels = Labels.of(pairing.pairs, pairing.ours.items, pairing.theirs.items, {})
        scores = score(pairing, formula or shipped_formula())
        lessons = learn(pairing, scores, labels, lessons)
        if not lessons.aliases:
            break
    return link(pairing, scores, labels, sum_up([lessons]).threshold, site)
