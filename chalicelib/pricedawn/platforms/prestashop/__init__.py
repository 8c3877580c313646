"""All that we know of PrestaShop."""
