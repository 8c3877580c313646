"""A category page: the cards of its products, its next page, and the links of its menus."""
