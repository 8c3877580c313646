"""The two kinds of document that platforms and stages both read."""
