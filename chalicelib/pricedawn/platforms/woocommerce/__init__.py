"""All that we know of WooCommerce."""

NAME = "woocommerce"
