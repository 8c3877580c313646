"""The crawl job.

`dispatch` says which hosts have work left, and `shard.crawl_shard` does that work. Each site gets a `visit.Visit`,
and `phases` takes it through its night.
"""
