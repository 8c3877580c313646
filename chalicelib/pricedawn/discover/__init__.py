"""Sitemaps → pages, and which pages are due."""
