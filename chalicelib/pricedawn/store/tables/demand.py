"""Trends, their history, and the tokens that fetch them."""

from pricedawn.model.demand import Demand, MercadoLibreGrant, TrendSource
from pricedawn.store.table import Table

MERCADOLIBRE = "mercadolibre"
HISTORY = "history"

DEMAND = Table("demand", Demand, lambda demand: (HISTORY, str(demand.day)))
TRENDS = Table("trend", TrendSource, lambda source: (MERCADOLIBRE, source.name))
GRANTS = Table("grant", MercadoLibreGrant, lambda grant: (MERCADOLIBRE, grant.client_id))
