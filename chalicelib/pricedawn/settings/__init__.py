"""pricedawn.toml → typed settings."""
