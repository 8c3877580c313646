"""Keep offers: which stored offer a listing is, whether its site looks healthy, and its writing."""
