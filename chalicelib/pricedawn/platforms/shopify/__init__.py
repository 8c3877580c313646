"""All that we know of Shopify."""
