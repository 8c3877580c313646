"""A web page: its text, its scripts, and the product that one source on it describes."""
