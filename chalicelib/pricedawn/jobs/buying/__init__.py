"""Suppliers, demand and the opportunities between them."""
