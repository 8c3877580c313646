import re

from hypothesis import given, settings
from hypothesis import strategies as st

from pricedawn.model.address import origin_of
from pricedawn.text import urls

PIECES = [*"/.?#%&=+,~_-:@aZ0é \t", "..", "/./", "%2e", "%2E", "//"]
ADDRESSES = st.builds(
    "{}{}{}/{}".format,
    st.sampled_from(["http://", "https://", "HTTP://"]),
    st.sampled_from(["shop.example", "Shop.example", "shop.example.", "127.0.0.1", "[::1]", "a@shop.example"]),
    st.sampled_from(["", ":80", ":443", ":0080", ":8080", ":59999", ":70000"]),
    st.lists(st.sampled_from(PIECES), max_size=5).map("".join),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(ADDRESSES)
def test_the_shortcut_for_plain_addresses_agrees_with_the_parser(address):
    quick, shortcut = urls.clean_url(address), urls._ALREADY_CLEAN
    urls._ALREADY_CLEAN = re.compile("(?!)")
    try:
        assert quick == urls.clean_url(address)
    finally:
        urls._ALREADY_CLEAN = shortcut


def test_only_what_comes_before_the_path_decides_the_origin():
    assert origin_of("https://Shop.example:443?next=//other.example/") == "https://shop.example"
    assert origin_of("http://shop.example:8080#a@other.example") == "http://shop.example:8080"
    assert origin_of("HTTP://[::1]:81/a") == "http://[::1]:81"
