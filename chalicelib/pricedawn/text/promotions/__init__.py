"""The one grammar of promotions. Pages, titles and platforms' lists are all read by it.

`plain_text` makes a text plain, `grammar` says which promotion it states, and `terms` works out the price.
"""
