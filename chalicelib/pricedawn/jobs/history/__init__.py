"""Past prices, and the tables that `export` prints."""
