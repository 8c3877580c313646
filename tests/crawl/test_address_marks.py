import pytest

from pricedawn.store.tables.pages import PAGES
from pricedawn.text.address_marks import without_marks
from tests.support.shop import product_page

TOKEN = "0123456789abcdef0123456789abcdef"


@pytest.mark.parametrize(
    ("marked", "clean"),
    [
        (f"/p?osCsid={TOKEN}", "/p"),
        (f"/p;jsessionid={TOKEN}.node1?size=m", "/p?size=m"),
        (f"/i.php?route=product/product&PHPSESSID={TOKEN}&product_id=4", "/i.php?route=product/product&product_id=4"),
        (f"/(S({TOKEN}))/p.aspx", "/p.aspx"),
        (f"/p?sid={TOKEN}&variant=7&utm_source=x&gclid=y", "/p?variant=7"),
        ("/p?sid=12&ref=AB-1&colour", "/p?sid=12&ref=AB-1&colour"),
        ("/p.php?pk_id=12&pk_campaign=spring", "/p.php?pk_id=12"),
        ("/p;size=m", "/p;size=m"),
    ],
)
def test_marks_go_and_all_else_stays(marked, clean):
    assert without_marks(f"https://a.example{marked}") == f"https://a.example{clean}"


def test_session_ids_in_a_sitemap_make_no_new_pages_and_are_not_sent_back(market, shop):
    shop.publish({"/p/1": product_page("S1")})
    for night in range(2):
        shop.replies["/map.xml"] = shop.urlset([f"/p/1?zenid={TOKEN}{night}"])
        market.next_night()
        assert not any(TOKEN in path for path in shop.paths("/"))
    assert [page.url for page in market.context.store.query(PAGES, market.key()) if page.offer_ids] == [
        f"{shop.url}/p/1"
    ]
