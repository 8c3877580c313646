"""All that we know of WooCommerce."""
