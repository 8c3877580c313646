"""Which list a shop has, and who reads its replies."""

from pricedawn.model.address import Scope
from pricedawn.model.platform import Api, Platform, Recognition, Step
from pricedawn.platforms.replies import ListPage, Reply
from pricedawn.platforms.shopify import product_list as shopify
from pricedawn.platforms.vtex import product_list as vtex
from pricedawn.platforms.woocommerce import product_list as woocommerce

PAGE_SIZES = {
    Api.SHOPIFY: shopify.PAGE_SIZE,
    Api.WOOCOMMERCE_REST: woocommerce.PAGE_SIZE,
    Api.WOOCOMMERCE_STORE: woocommerce.PAGE_SIZE,
    Api.VTEX: vtex.PAGE_SIZE,
}
LACKING_BARCODES = (Api.SHOPIFY, Api.WOOCOMMERCE_REST, Api.WOOCOMMERCE_STORE)


def first_steps(shop: Recognition, site_url: str, *, currency: str | None, has_key: bool) -> list[Step]:
    """A way into each of the shop's lists, the best first. `currency` is for a list that names none."""
    prefix = Scope.of(site_url).prefix
    if shop.platform is Platform.WOOCOMMERCE:
        root = shop.api_root or f"{site_url.partition('?')[0].rstrip('/')}/wp-json/"
        root = root if root.endswith("/") else f"{root}/"
        rest = [woocommerce.first_rest_step(root, currency)] if has_key and root.startswith("https://") else []
        return [*rest, woocommerce.first_store_step(root)]
    # Under a prefix lies a market with prices of its own, and these lists speak only for the main one.
    if shop.platform is Platform.SHOPIFY and prefix in ("", "/products"):
        return [shopify.first_step(shop.home, currency)]
    if shop.platform is Platform.VTEX and not prefix:
        return [vtex.first_step(shop.home, currency)]
    return []


def read_reply(step: Step, reply: Reply) -> ListPage:
    """Raises NotAList."""
    read = {Api.SHOPIFY: shopify.read, Api.VTEX: vtex.read}.get(step.api, woocommerce.read)
    return read(step, reply)
