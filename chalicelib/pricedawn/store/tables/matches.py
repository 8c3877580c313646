"""Links between our products and shops' offers."""

from pricedawn.model.match import Match
from pricedawn.store.table import Table

MATCHES = Table("match", Match, lambda match: (match.site, f"{match.offer_id}#{match.sku}"))
