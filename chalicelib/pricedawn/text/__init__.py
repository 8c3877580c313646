"""Prices, barcodes and other facts out of free text."""
