"""The crawl job. `shard.crawl_shard` is its entry point."""
