"""All that we know of Magento."""
