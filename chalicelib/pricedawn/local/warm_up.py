"""Load the word lists and patterns that reading a page needs, so that forked workers share them."""

from pricedawn.extract.page import read_page
from pricedawn.model.money import currencies
from pricedawn.model.reading import PageHints

_PAGE = (
    b"<html><body><h1>Green tea</h1><p>$ 12.90</p><p>Buy 2 for $ 20.00</p><p>Free shipping over $ 50.00</p>"
    b"<button>Add to cart</button><footer>Tea shop</footer></body></html>"
)


def warm_up() -> None:
    """Read a small page. Otherwise every thread of every worker would load the same things for its first one."""
    currencies()
    read_page(_PAGE, "https://shop.example/green-tea", PageHints(currency="USD"))
