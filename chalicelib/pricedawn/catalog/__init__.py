"""The merchant's file → products."""
