"""The only client for shops: identity, robots, pace, limits and the address guard."""
