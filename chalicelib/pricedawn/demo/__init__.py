"""Invented shops on loopback, and the real pipeline run on them."""
