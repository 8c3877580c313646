"""Tiendanube, which is Nuvemshop in Brazil. We know only its pages."""
