"""The graph of the market's products. The index of barcodes holds the rest of it."""

from pricedawn.model.graph import DetachedOffer, MarketProduct, ProductName, SupplierPlacement
from pricedawn.store.table import Table

MARKET = "market"
"""The one partition of the products, and of their names."""

MARKET_PRODUCTS = Table("market_product", MarketProduct, lambda product: (MARKET, product.id))
PRODUCT_NAMES = Table("product_name", ProductName, lambda entry: (MARKET, entry.name))
DETACHED_OFFERS = Table("detached_offer", DetachedOffer, lambda offer: (offer.site, offer.external_id))
SUPPLIER_PLACEMENTS = Table(
    "supplier_placement", SupplierPlacement, lambda offer: (offer.site, offer.external_id), versioned=True
)
