"""One module for each shop platform: a reply in, products and the next requests out."""
