"""All that we know of Shopify."""

NAME = "shopify"
