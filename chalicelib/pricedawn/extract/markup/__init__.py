"""What a page tells search engines: JSON-LD, microdata and Open Graph."""
