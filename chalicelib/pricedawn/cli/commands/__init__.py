"""Each module here adds its `commands`, and imports jobs inside them so that start-up stays quick."""
