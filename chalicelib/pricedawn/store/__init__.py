"""One protocol for all that is kept, and the databases behind it."""
