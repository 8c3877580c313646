"""All that we know of VTEX."""
