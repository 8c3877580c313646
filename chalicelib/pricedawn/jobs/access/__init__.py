"""Signed links, which open the web pages."""
