"""Watchlists: their products, their daytime reads and their alerts."""
