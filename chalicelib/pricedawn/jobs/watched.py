"""Which of a site's pages stand behind a comparison, and so are read every night."""

from pricedawn.model.match import MatchKind
from pricedawn.store.protocol import Store
from pricedawn.store.tables.matches import MATCHES
from pricedawn.store.tables.offers import OFFERS


def watched_pages(store: Store, site: str) -> set[str]:
    ids = {match.offer_id for match in store.query(MATCHES, site) if match.kind is MatchKind.IDENTICAL}
    return {offer.page for offer in store.get_many(OFFERS, site, ids).values()}
