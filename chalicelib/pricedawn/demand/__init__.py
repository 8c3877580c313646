"""Trend lists to one ranking of keywords, and keywords to products."""
