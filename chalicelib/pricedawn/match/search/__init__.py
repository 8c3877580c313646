"""Find the pairs of listings that are worth comparing, and compare them."""
