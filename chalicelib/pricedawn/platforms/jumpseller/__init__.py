"""All that we know of Jumpseller."""
