"""Recognise the addresses that change something at a shop when they are merely asked for."""

import re

_CART_OR_LOGOUT = re.compile(
    r"""
    [?&](?:add[-_]?to[-_]?(?:cart|wishlist|compare)|remove_item|empty[-_]cart)=
    | [?&]action=(?:add|buy|logout)
    | /(?:cart|wishlist|product_compare)/(?:index/)?(?:add|clear|change|update)(?:\.js)?(?:[/?]|$)
    | /cart/\d+:\d  # Shopify's link to a filled cart
    | /(?:customer-)?logout(?:[/?]|$)
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_cart_address(url: str) -> bool:
    """Tell whether the address changes a cart, a wish list or a list to compare, or logs out.

    `fetch.client.Client` refuses these. Others ask only to explain that, or to plan no request that it would refuse.
    """
    return bool(_CART_OR_LOGOUT.search(url))
