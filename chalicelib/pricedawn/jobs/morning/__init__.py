"""Compare, write the day's report, and mail it."""
