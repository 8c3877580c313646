"""Watchlists that editors saved."""

from pricedawn.model.watch import SavedWatchlist
from pricedawn.store.table import CONTROL, Table

SAVED_WATCHLISTS = Table("saved_watchlist", SavedWatchlist, lambda saved: (CONTROL, saved.key))
