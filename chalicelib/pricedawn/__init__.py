"""Nightly competitor prices, and a morning report of where you win and lose."""

__version__ = "0.1.0"
