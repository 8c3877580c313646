"""All that we know of BigCommerce."""
