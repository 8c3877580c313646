"""All that we know of Tiendanube, which is Nuvemshop in Brazil."""
