"""What editors decide: matches, pasted URLs, doubted prices and ignored rivals."""
