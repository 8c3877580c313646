"""A table as people save it: CSV, xlsx or a feed, down to the typed value of each cell."""
