"""Read two titles, and say what speaks for and against their being one product."""
